package market

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
)

type sparseCell struct {
	column uint32
	value  float32
}

// readEntries gathers the cells of each item, up to the last item that has one.
func (m *matrixHeader) readEntries(text *scan.Lines) (items [][]sparseCell, err error) {
	body := &scan.Table{}
	defer func() { err = errors.Join(err, body.Close()) }()
	next := scan.ReadAhead(body, scan.InBlocks(text, func(text string) int { return strings.LastIndexByte(text, '\n') + 1 }, m.parse))
	add := func(item uint32, cells ...sparseCell) {
		if more := int(item) + 1 - len(items); more > 0 {
			items = slices.Grow(items, more)[:item+1]
		}
		items[item] = append(items[item], cells...)
	}
	for seen := 0; ; {
		block, err := next()
		if errors.Is(err, io.EOF) && seen == m.entries {
			return items, nil
		} else if errors.Is(err, io.EOF) {
			return nil, fault.Invalidf("the file declares %s, but has %d", fault.Counted(m.entries, "value"), seen)
		} else if err != nil {
			return nil, err
		}
		for i, r := range block.runs[:len(block.runs)-1] {
			end := block.runs[i+1].start
			cells := block.cells[r.start:end:end]
			switch {
			case m.dense:
				for k, cell := range cells[:max(0, min(len(cells), m.entries-seen))] {
					r.item, cell.column = m.place((seen+k)%m.rows, (seen+k)/m.rows)
					if cell.value != 0 {
						add(r.item, cell)
					}
				}
			case int(r.item) >= len(items) && len(cells) > 1: // a file in order is never copied
				add(r.item)
				items[r.item] = cells
			default:
				add(r.item, cells...)
			}
			for k := 0; m.symmetric && k < len(cells); k++ {
				if cell := cells[k]; cell.column != r.item {
					add(cell.column, sparseCell{r.item, cell.value})
				}
			}
		}
		seen += len(block.cells)
	}
}

// toCSR returns items lo to hi-1 as compressed sparse rows, and frees their cells.
func toCSR(items [][]sparseCell, lo, hi int) *dataset.Sparse {
	items, size := items[min(lo, len(items)):min(hi, len(items))], 0
	for _, cells := range items {
		size += len(cells)
	}
	starts, columns, values := make([]uint32, 1, hi-lo+1), make([]uint32, size), make([]float32, size)
	n := 0
	for _, cells := range items {
		if !unpack(columns[n:], values[n:], cells) {
			cells = sumDuplicates(cells)
			unpack(columns[n:], values[n:], cells)
		}
		n += len(cells)
		starts = append(starts, uint32(n))
	}
	clear(items)
	starts = append(starts, slices.Repeat([]uint32{uint32(n)}, hi-lo-len(items))...)
	return &dataset.Sparse{Starts: starts, Columns: columns[:n], Values: values[:n]}
}

// unpack copies cells into columns and values. It reports whether the columns ascend and no value is zero.
func unpack(columns []uint32, values []float32, cells []sparseCell) bool {
	columns, values = columns[:len(cells)], values[:len(cells)]
	minColumn, signs := int32(0), int32(0)
	for k, cell := range cells {
		columns[k], values[k] = cell.column, cell.value
		signs |= (int32(cell.column) - minColumn) | (int32(math.Float32bits(cell.value)&math.MaxInt32) - 1)
		minColumn = int32(cell.column) + 1
	}
	return signs >= 0
}

// sumDuplicates sorts cells by column, adds up those in the same column, and leaves out zeros.
func sumDuplicates(cells []sparseCell) []sparseCell {
	slices.SortFunc(cells, func(a, b sparseCell) int { return int(a.column) - int(b.column) })
	for k := len(cells) - 1; k > 0; k-- {
		if cells[k-1].column == cells[k].column {
			cells[k-1].value, cells[k].value = cells[k-1].value+cells[k].value, 0
		}
	}
	return slices.DeleteFunc(cells, func(cell sparseCell) bool { return cell.value == 0 })
}
