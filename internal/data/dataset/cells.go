package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/memory"
)

// Slots returns each column's place among the numeric or the text columns of a chunk.
func (s *Schema) Slots() []int {
	places := make([]int, len(s.Columns))
	numbers, texts := 0, 0
	for i, column := range s.Columns {
		if column.Text {
			places[i] = texts
			texts++
		} else {
			places[i] = numbers
			numbers++
		}
	}
	return places
}

// Number returns one numeric cell of a chunk whose rows have width of them.
func (c *Chunk) Number(width, row, slot int) float64 {
	switch s := c.Sparse; {
	case s != nil:
		if e, found := slices.BinarySearch(s.Columns[s.Starts[row]:s.Starts[row+1]], uint32(slot)); found {
			return float64(s.Values[int(s.Starts[row])+e])
		}
		return 0
	case c.Float32 != nil:
		return float64(c.Float32[row*width+slot])
	default:
		return c.Float64[row*width+slot]
	}
}

// Select copies some rows of a chunk whose rows have width numeric cells.
func (c *Chunk) Select(width int, rows []int) *Chunk {
	part := &Chunk{
		Rows:    len(rows),
		IDs:     selectCells(c.IDs, 1, rows),
		Float32: selectCells(c.Float32, width, rows),
		Float64: selectCells(c.Float64, width, rows),
	}
	for _, texts := range c.Texts {
		part.Texts = append(part.Texts, selectCells(texts, 1, rows))
	}
	if from := c.Sparse; from != nil {
		to := &Sparse{Starts: []uint32{0}}
		for _, row := range rows {
			to.Columns = append(to.Columns, from.Columns[from.Starts[row]:from.Starts[row+1]]...)
			to.Values = append(to.Values, from.Values[from.Starts[row]:from.Starts[row+1]]...)
			to.Starts = append(to.Starts, uint32(len(to.Values)))
		}
		part.Sparse = to
	}
	return part
}

func selectCells[T any](cells []T, width int, rows []int) []T {
	if len(cells) == 0 {
		return nil
	}
	selected := memory.Table[T](len(rows), width)[:0]
	for _, row := range rows {
		selected = append(selected, cells[row*width:(row+1)*width]...)
	}
	return selected
}

// FirstInfinite returns the row and numeric column of the first infinite cell; the row is -1 if there is none.
func (c *Chunk) FirstInfinite() (row, column int) {
	if s := c.Sparse; s != nil {
		entry := indexInfinite(s.Values)
		if entry < 0 {
			return -1, 0
		}
		for int(s.Starts[row+1]) <= entry {
			row++
		}
		return row, int(s.Columns[entry])
	}
	cell := max(indexInfinite(c.Float32), indexInfinite(c.Float64))
	if cell < 0 {
		return -1, 0
	}
	width := (len(c.Float32) + len(c.Float64)) / c.Rows
	return cell / width, cell % width
}

func indexInfinite[T float32 | float64](values []T) int {
	const run = 8
	for lo := 0; lo < len(values); lo += run {
		if lo+run <= len(values) {
			v := (*[run]T)(values[lo:])
			if sum := v[0] + v[1] + v[2] + v[3] + v[4] + v[5] + v[6] + v[7]; sum-sum == 0 { // so all are finite
				continue
			}
		}
		for i, v := range values[lo:min(len(values), lo+run)] {
			if math.IsInf(float64(v), 0) {
				return lo + i
			}
		}
	}
	return -1
}

// Check refuses entries that do not make so many rows of that width.
func (s *Sparse) Check(rows, width int) error {
	if len(s.Starts) != rows+1 || s.Starts[0] != 0 || int(s.Starts[rows]) != len(s.Columns) || len(s.Values) != len(s.Columns) {
		return errors.New("the sparse starts must go from 0 to the number of columns and of values")
	}
	for row := range rows {
		if s.Starts[row] > s.Starts[row+1] || s.Starts[row+1] > s.Starts[rows] {
			return fmt.Errorf("the sparse starts do not ascend at row %d of the chunk", row+1)
		}
		previous := -1
		for _, column := range s.Columns[s.Starts[row]:s.Starts[row+1]] {
			if int(column) <= previous || int(column) >= width {
				return fmt.Errorf("the sparse columns of row %d of the chunk must ascend and stay under %d", row+1, width)
			}
			previous = int(column)
		}
	}
	return nil
}
