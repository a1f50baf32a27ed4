package distance

import (
	"context"

	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/parallel"
)

// observations is rows that are copied into memory only if a metric needs them there.
type observations struct {
	matrix.Stream[float64]
	held matrix.Dense[float64] // the same rows, if they are in memory
}

func inMemory(x matrix.Dense[float64]) observations { return observations{x.Stream(), x} }

// selected returns the given rows, or for nil all of them.
func (o observations) selected(items []int32) observations {
	if items == nil {
		return o
	}
	return observations{Stream: o.Select(items)}
}

// dense returns the rows, which must not change.
func (o observations) dense() matrix.Dense[float64] {
	if o.held.Data != nil {
		return o.held
	}
	return o.Dense()
}

// each shows every row, which it may change, to visit, on all cores. It returns the error of the first row that has one.
func (o observations) each(ctx context.Context, visit func(i int, row []float64) error) error {
	step := max(1, 1<<16/o.Cols)
	return parallel.With(ctx, (o.Rows+step-1)/step, func() func(int) error {
		room := matrix.Dense[float64]{Cols: o.Cols, Data: make([]float64, min(step, o.Rows)*o.Cols)}
		return func(piece int) error {
			first := piece * step
			rows := room.Span(0, min(step, o.Rows-first))
			o.Read(rows, first)
			for a := range rows.Rows {
				if err := visit(first+a, rows.Row(a)); err != nil {
					return err
				}
			}
			return nil
		}
	})
}

// changed returns rows on which change works whenever they are read, once it has taken them all.
func (o observations) changed(ctx context.Context, change rowChange) (observations, error) {
	read := func(dst matrix.Dense[float64], first int) {
		o.Read(dst, first)
		for a := range dst.Rows {
			_ = change(first+a, dst.Row(a)) // it has taken this row before
		}
	}
	return observations{Stream: matrix.Stream[float64]{Rows: o.Rows, Cols: o.Cols, Read: read}}, o.each(ctx, change)
}
