package table

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/concord/concord/internal/dataset"
	"github.com/concord/concord/internal/fault"
)

type sparseCell struct {
	column uint32
	value  float32
}

// entries is a block of a Matrix Market file, as runs of cells that belong to one item.
type entries struct {
	cells []sparseCell
	runs  []run
}

type run struct{ item, start uint32 }

// readEntries gathers the cells of each item, up to the last item that has one.
func (m *market) readEntries(text *lines) (items [][]sparseCell, err error) {
	body := &Table{}
	defer func() { err = errors.Join(err, body.Close()) }()
	next := ahead(body, inBlocks(text, func(text string) int { return strings.LastIndexByte(text, '\n') + 1 }, m.parse))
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
			return nil, fault.Invalidf("the file declares %s, but has %d", counted(m.entries, "value"), seen)
		} else if err != nil {
			return nil, err
		}
		for i, r := range block.runs[:len(block.runs)-1] {
			end := block.runs[i+1].start
			cells := block.cells[r.start:end:end]
			switch {
			case m.dense:
				for k, cell := range cells[:max(0, min(len(cells), m.entries-seen))] {
					if r.item, cell.column = m.place((seen+k)%m.rows, (seen+k)/m.rows); cell.value != 0 {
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

// place returns the item and the feature at a row and a column, all from 0.
func (m *market) place(row, column int) (item, feature uint32) {
	if m.byColumn {
		return uint32(column), uint32(row)
	}
	return uint32(row), uint32(column)
}

// parse reads whole lines, of which the first has the given number. A last run marks the end of the cells.
func (m *market) parse(s string, number int, _ bool) (entries, error) {
	e := entries{cells: make([]sparseCell, 0, strings.Count(s, "\n")+1)}
	for i := 0; i < len(s); {
		row, column, value, end := quickEntry(s, i)
		if end == i || m.dense || m.pattern {
			end = lineEnd(s, i)
			line := strings.TrimSpace(s[i:end])
			if line == "" || line[0] == '%' || line[0] == '#' {
				i = end
				continue
			}
			row, column, value = m.entry(line)
		}
		if row-1 >= uint64(m.rows) || column-1 >= uint64(m.cols) || math.Abs(value) > math.MaxFloat32 {
			return e, fault.Invalidf("row %d, %s, is no entry, is too large or lies outside the %d × %d matrix",
				number+strings.Count(s[:i], "\n"), quoted(strings.TrimSpace(s[i:end])), m.rows, m.cols)
		}
		item, feature := m.place(int(row-1), int(column-1))
		if len(e.runs) == 0 || e.runs[len(e.runs)-1].item != item {
			e.runs = append(e.runs, run{item, uint32(len(e.cells))})
		}
		e.cells, i = append(e.cells, sparseCell{feature, float32(value)}), end
	}
	e.runs = append(e.runs, run{start: uint32(len(e.cells))})
	return e, nil
}

// quickEntry reads the line at s[start] if it is two indexes of up to seven digits and a
// number, with one blank between them, and returns where the next starts. Otherwise that is start.
func quickEntry(s string, start int) (row, column uint64, value float64, end int) {
	if start+32 > len(s) {
		return 0, 0, 0, start
	}
	row, i := shortDigits(s, start)
	column, j := shortDigits(s, i+1)
	count, end := shortDigits(s, j+1)
	if value = float64(int64(count)); s[end] != '\n' {
		value, end = scanNumber(s, j+1, '.')
	}
	if s[i] != ' ' || s[j] != ' ' || i == start || j == i+1 || end == j+1 || end == len(s) || s[end] != '\n' {
		return 0, 0, 0, start
	}
	return row, column, value, end + 1
}

// entry reads a line in any spelling. If it is no entry, the row is 0.
func (m *market) entry(line string) (row, column uint64, value float64) {
	numbers := [3]float64{1, 1, 1}
	wanted := numbers[:]
	if m.dense {
		wanted = numbers[2:]
	} else if m.pattern {
		wanted = numbers[:2]
	}
	for field := range strings.FieldsSeq(line) {
		number, kind := spelling{point: '.'}.read(field)
		if len(wanted) == 0 || kind == wordCell {
			return 0, 0, 0
		}
		wanted[0], wanted = number, wanted[1:]
	}
	row, column = uint64(int64(numbers[0])), uint64(int64(numbers[1]))
	if len(wanted) > 0 || float64(row) != numbers[0] || float64(column) != numbers[1] {
		return 0, 0, 0
	}
	return row, column, numbers[2]
}

// compress sorts items lo to hi-1, adds up repeated entries, leaves out zeros, and lets go of the items.
func compress(items [][]sparseCell, lo, hi int) *dataset.Sparse {
	items, size := items[min(lo, len(items)):min(hi, len(items))], 0
	for _, cells := range items {
		size += len(cells)
	}
	starts, columns, values := make([]uint32, 1, hi-lo+1), make([]uint32, 0, size), make([]float32, 0, size)
	for _, cells := range items {
		for k := 1; k < len(cells); k++ {
			if cells[k-1].column > cells[k].column {
				slices.SortFunc(cells, func(a, b sparseCell) int { return int(a.column) - int(b.column) })
				break
			}
		}
		last := uint32(math.MaxUint32)
		for _, cell := range cells {
			if cell.column == last {
				values[len(values)-1] += cell.value
			} else if cell.value != 0 {
				columns, values, last = append(columns, cell.column), append(values, cell.value), cell.column
			}
		}
		starts = append(starts, uint32(len(values)))
	}
	clear(items)
	starts = append(starts, slices.Repeat([]uint32{uint32(len(values))}, hi-lo-len(items))...)
	return &dataset.Sparse{Starts: starts, Columns: columns, Values: values}
}
