package distance

import (
	"context"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/matrix"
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
	return o.inPieces(ctx, 1, func(first int, rows matrix.Dense[float64]) (err error) {
		for a := 0; a < rows.Rows && err == nil; a++ {
			err = visit(first+a, rows.Row(a))
		}
		return err
	})
}

// inPieces is each for several rows at a time: but for the last piece, a multiple of the given number.
func (o observations) inPieces(ctx context.Context, multiple int, visit func(first int, rows matrix.Dense[float64]) error) error {
	step := roundUp(max(1, 1<<16/o.Cols), multiple)
	return parallel.With(ctx, (o.Rows+step-1)/step, func() func(int) error {
		room := matrix.Dense[float64]{Cols: o.Cols, Data: make([]float64, min(step, o.Rows)*o.Cols)}
		return func(piece int) error {
			first := piece * step
			rows := room.Span(0, min(step, o.Rows-first))
			o.Read(rows, first)
			return visit(first, rows)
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
