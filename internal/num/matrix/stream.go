package matrix

import (
	"context"

	"github.com/concord/concord/internal/core/parallel"
)

// Stream is rows that may be made only as they are read.
type Stream[T any] struct {
	Rows, Cols int
	// Read copies rows first, first+1, … into dst. Calls may overlap.
	Read func(dst Dense[T], first int)
	// Sparse returns row i in place, which may include zeros. It is nil unless the rows are stored that way.
	Sparse func(i int) SparseRow
}

// Stream returns the rows of m.
func (m Dense[T]) Stream() Stream[T] {
	return Stream[T]{Rows: m.Rows, Cols: m.Cols, Read: func(dst Dense[T], first int) { copy(dst.Data, m.Data[first*m.Cols:]) }}
}

// Dense reads all the rows, on all cores.
func (s Stream[T]) Dense() Dense[T] {
	all := New[T](s.Rows, s.Cols)
	_ = parallel.Spans(context.Background(), s.Rows, 1+1<<16/max(1, s.Cols), func(lo, hi int) { s.Read(all.Span(lo, hi), lo) }) // only a context could fail it
	return all
}

// Select returns the given rows, in the order given.
func (s Stream[T]) Select(rows []int32) Stream[T] {
	return Stream[T]{Rows: len(rows), Cols: s.Cols, Read: func(dst Dense[T], first int) {
		for i, row := range rows[first:][:dst.Rows] {
			s.Read(dst.Span(i, i+1), int(row))
		}
	}}
}

// Blocks returns a function, for one goroutine, that shows rows lo to hi-1 to visit in
// blocks that suit the cache. All but the last have a multiple of step rows.
func (s Stream[T]) Blocks(step int) func(lo, hi int, visit func(first int, block Dense[T])) {
	const cells = 2048
	room := New[T](min(s.Rows, step*max(1, cells/(step*s.Cols))), s.Cols)
	return func(lo, hi int, visit func(int, Dense[T])) {
		for ; lo < hi; lo += room.Rows {
			block := room.Span(0, min(room.Rows, hi-lo))
			s.Read(block, lo)
			visit(lo, block)
		}
	}
}

// NonZeros returns a function, for one goroutine, that gives the cells of row i that are not 0. They last until its next call.
func NonZeros(s Stream[float64]) func(i int) (columns []int32, values []float64) {
	columns, row := make([]int32, s.Cols), New[float64](1, s.Cols)
	return func(i int) ([]int32, []float64) {
		count := 0
		keep := func(column int, v float64) {
			columns[count], row.Data[count] = int32(column), v
			if v != 0 {
				count++
			}
		}
		if s.Sparse != nil {
			stored := s.Sparse(i)
			for e, v := range stored.Values {
				keep(int(stored.Columns[e]), float64(v))
			}
		} else {
			s.Read(row, i)
			for j, v := range row.Data {
				keep(j, v)
			}
		}
		return columns[:count], row.Data[:count]
	}
}

// SparseRow is the values of a row that are not zero, with their columns.
type SparseRow struct {
	Columns []uint32
	Values  []float32
}
