package pca

import (
	"context"
	"math"

	"github.com/concord/concord/internal/kernel"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/parallel"
)

// product returns a·bᵀ.
func product(ctx context.Context, a, b matrix.Dense[float32]) (matrix.Dense[float32], error) {
	dst, tiles := matrix.New[float32](a.Rows, b.Rows), kernel.NewTiles(b)
	return dst, parallel.Spans(ctx, a.Rows, 48, func(lo, hi int) { kernel.Multiply(dst.Span(lo, hi), a.Span(lo, hi), tiles) })
}

// productTransposed returns b·aᵀ, for an a much larger than b.
func productTransposed(ctx context.Context, a, b matrix.Dense[float32]) (matrix.Dense[float32], error) {
	dst, err := product(ctx, a, b)
	if err != nil {
		return dst, err
	}
	return transposed(ctx, dst)
}

// combine returns mix·rows.
func combine(ctx context.Context, mix, rows matrix.Dense[float32]) (matrix.Dense[float32], error) {
	columns, err := transposed(ctx, rows)
	if err != nil {
		return columns, err
	}
	return productTransposed(ctx, columns, mix)
}

func transposed(ctx context.Context, m matrix.Dense[float32]) (matrix.Dense[float32], error) {
	const band = 16 // values in a cache line
	t := matrix.New[float32](m.Cols, m.Rows)
	return t, parallel.Spans(ctx, m.Rows, 8*band, func(first, end int) {
		for lo := first; lo < end; lo += band {
			hi := min(lo+band, end)
			for j := range m.Cols {
				to, from := t.Data[j*m.Rows+lo:j*m.Rows+hi], m.Data[lo*m.Cols+j:]
				for i := range to {
					to[i] = from[i*m.Cols]
				}
			}
		}
	})
}

func rowLengths(ctx context.Context, m matrix.Dense[float32]) ([]float64, error) {
	lengths := make([]float64, m.Rows)
	return lengths, parallel.Spans(ctx, m.Rows, 32, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			lengths[i] = math.Sqrt(matrix.SumOfSquares(m.Row(i)))
		}
	})
}
