package prepare

import (
	"context"
	"slices"
	"sync"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/num/matrix"
)

// Stream returns the table's rows, whether or not it has Data.
func (t *Table) Stream() matrix.Stream[float64] {
	if t.Data != nil {
		return t.Dense.Stream()
	}
	if t.asStored() {
		rows := matrix.Stream[float64]{Rows: t.Rows, Cols: t.Cols, Read: t.copyRows}
		if t.cameSparse() {
			rows.Sparse = t.storedRow
		}
		return rows
	}
	idle := &sync.Pool{New: func() any { return t.binding.transformer() }}
	return matrix.Stream[float64]{Rows: t.Rows, Cols: t.Cols, Read: func(dst matrix.Dense[float64], first int) {
		from := idle.Get().(*transformer)
		defer idle.Put(from)
		for i := range dst.Rows {
			_ = from.transform(dst.Row(i), t.ref(first+i)) // only a metric can refuse a row
		}
	}}
}

// Singles is Stream for a table from Open whose rows are stored as they are, in
// float32. For any other it has no rows.
func (t *Table) Singles() matrix.Stream[float32] {
	if !t.asStored() || slices.ContainsFunc(t.chunks, func(c *dataset.Chunk) bool { return c.Float32 == nil }) {
		return matrix.Stream[float32]{}
	}
	return matrix.Stream[float32]{Rows: t.Rows, Cols: t.Cols, Read: func(dst matrix.Dense[float32], first int) {
		for done := 0; done < len(dst.Data); {
			r := t.ref(first + done/t.Cols)
			done += copy(dst.Data[done:], r.chunk.Float32[r.row*t.Cols:])
		}
	}}
}

// keepsZeros reports whether a cell of 0 stays 0, and no cell is filled or added.
func (t *Table) keepsZeros() bool {
	r := t.binding.recipe
	return len(r.Categories) == 0 && r.Factors == nil && r.Longitude == 0 && r.Cofactors == nil && r.Metric == "" && r.Basis.Rows == 0 && (t.Report.Missing == 0 || r.Missing != Fill)
}

// asStored reports whether the rows are just the numbers of the chunks.
func (t *Table) asStored() bool {
	r := t.binding.recipe
	return t.keepsZeros() && t.binding.inOrder && t.Kept == nil && !r.normalises() && r.Kept == nil
}

// copyRows is Stream's Read for rows that are as stored.
func (t *Table) copyRows(dst matrix.Dense[float64], first int) {
	for done := 0; done < dst.Rows; {
		r := t.ref(first + done)
		rows := min(dst.Rows-done, r.chunk.Rows-r.row)
		switch cells := dst.Span(done, done+rows).Data; {
		case r.chunk.Float32 != nil:
			for j, v := range r.chunk.Float32[r.row*t.Cols:][:len(cells)] {
				cells[j] = float64(v)
			}
		case r.chunk.Float64 != nil:
			copy(cells, r.chunk.Float64[r.row*t.Cols:])
		default:
			rows = 1
			r.chunk.Numbers(dst.Row(done), r.row)
		}
		done += rows
	}
}

func (t *Table) cameSparse() bool {
	return !slices.ContainsFunc(t.chunks, func(c *dataset.Chunk) bool { return c.Sparse == nil })
}

// storedRow returns, in place, a row of a table that came as sparse.
func (t *Table) storedRow(i int) matrix.SparseRow {
	r := t.ref(i)
	s := r.chunk.Sparse
	lo, hi := s.Starts[r.row], s.Starts[r.row+1]
	return matrix.SparseRow{Columns: s.Columns[lo:hi], Values: s.Values[lo:hi]}
}

// Sparse returns the rows of a table from Open that came as sparse and has
// under one cell in four set. For any other it returns nil.
func (t *Table) Sparse(ctx context.Context) ([]matrix.SparseRow, error) {
	if !t.keepsZeros() || !t.cameSparse() {
		return nil, nil
	}
	set := 0
	for _, chunk := range t.chunks {
		set += len(chunk.Sparse.Values)
	}
	if 4*set >= t.Report.Items*t.binding.width {
		return nil, nil
	}
	rows, asStored := make([]matrix.SparseRow, t.Rows), t.asStored()
	return rows, eachRow(ctx, t.binding, t.Rows, func(from *transformer, i int) error {
		if asStored {
			rows[i] = t.storedRow(i)
			return nil
		}
		entries := from.normalised(t.ref(i))
		rows[i] = matrix.SparseRow{Columns: make([]uint32, len(entries)), Values: make([]float32, len(entries))}
		for at, e := range entries {
			rows[i].Columns[at], rows[i].Values[at] = uint32(e.column), float32(e.value)
		}
		return nil
	})
}
