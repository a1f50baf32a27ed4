package client

import (
	"io"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
)

type (
	// Table yields a table once, in chunks of rows. Rows and Matrix make one of
	// numbers; implement it for ids, names, text or sparse rows.
	Table = dataset.Reader
	// Schema says what the columns of a table are.
	Schema = dataset.Schema
	// Column is one column of a table.
	Column = dataset.Column
	// Chunk is consecutive rows of a table, which must not change once yielded.
	Chunk = dataset.Chunk
	// BadRow is the error of a row that a Table cannot read, and after which it can go on.
	BadRow = dataset.BadRow
	// Sparse is the numbers of a chunk as compressed sparse rows.
	Sparse = dataset.Sparse
)

// chunkCells makes chunks of 1 MiB in single precision and 2 MiB in double.
const chunkCells = 1 << 18

// Rows returns a table with one item in each row. NaN is a missing value.
func Rows[T float32 | float64](rows [][]T) Table {
	columns := 0
	if len(rows) > 0 {
		columns = len(rows[0])
	}
	return &numbers[T]{rows: len(rows), columns: columns, cells: func(lo, hi int) ([]T, error) {
		for i, row := range rows[lo:hi] {
			if len(row) != columns {
				return nil, fault.Invalidf("row %d has %d values, but row 1 has %d", lo+i+1, len(row), columns)
			}
		}
		return slices.Concat(rows[lo:hi]...), nil
	}}
}

// Matrix returns a table whose values lie row by row. NaN is a missing value.
func Matrix[T float32 | float64](values []T, columns int) Table {
	if columns < 1 || len(values)%columns != 0 {
		return &numbers[T]{rows: 1, columns: 1, cells: func(int, int) ([]T, error) {
			return nil, fault.Invalidf("%d values do not make rows of %d columns", len(values), columns)
		}}
	}
	return &numbers[T]{rows: len(values) / columns, columns: columns, cells: func(lo, hi int) ([]T, error) {
		return values[lo*columns : hi*columns], nil
	}}
}

// numbers is a table in memory.
type numbers[T float32 | float64] struct {
	rows, columns, next int
	cells               func(lo, hi int) ([]T, error)
}

func (n *numbers[T]) Schema() *Schema { return &Schema{Columns: make([]Column, n.columns)} }

func (n *numbers[T]) Next() (*Chunk, error) {
	lo := n.next
	if lo == n.rows {
		return nil, io.EOF
	}
	n.next = min(n.rows, lo+max(1, chunkCells/max(1, n.columns)))
	cells, err := n.cells(lo, n.next)
	if err != nil {
		return nil, err
	}
	chunk := &Chunk{Rows: n.next - lo}
	chunk.Float32, _ = any(cells).([]float32)
	chunk.Float64, _ = any(cells).([]float64)
	return chunk, nil
}
