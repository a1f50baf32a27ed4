package pca

import (
	"context"
	"math"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// product returns a·bᵀ.
func product(ctx context.Context, a, b matrix.Dense[float32]) (matrix.Dense[float32], error) {
	dst, tiles := matrix.New[float32](a.Rows, b.Rows), kernel.NewTiles(b)
	return dst, parallel.Spans(ctx, a.Rows, 48, func(lo, hi int) { kernel.Multiply(dst.Span(lo, hi), a.Span(lo, hi), tiles) })
}

// gramOf returns rows·rowsᵀ.
func gramOf(ctx context.Context, rows matrix.Dense[float32]) (matrix.Dense[float32], error) {
	const long, piece = 8192, 1024
	if rows.Cols <= long {
		return product(ctx, rows, rows)
	}
	return gramInPieces(ctx, rows.Rows, rows.Cols, piece, func(part matrix.Dense[float32], first int) {
		for i := range part.Rows {
			clear(part.Row(i)[copy(part.Row(i), rows.Row(i)[first:]):])
		}
	})
}

// scatterOf returns rowsᵀ·rows.
func scatterOf(ctx context.Context, rows matrix.Dense[float32]) (matrix.Dense[float32], error) {
	const piece = 512
	return gramInPieces(ctx, rows.Cols, rows.Rows, piece, func(part matrix.Dense[float32], first int) {
		columns := rows.Span(first, min(first+piece, rows.Rows)).Transposed()
		for j := range part.Rows {
			clear(part.Row(j)[copy(part.Row(j), columns.Row(j)):])
		}
	})
}

// gramInPieces returns A·Aᵀ for n rows of the given length. It takes them a piece at a time, which stays in
// the cache: fill sets part to the columns of A from first on, and to zero past their end.
func gramInPieces(ctx context.Context, n, length, piece int, fill func(part matrix.Dense[float32], first int)) (matrix.Dense[float32], error) {
	const band = 3 * kernel.Lanes
	all, gram, turns := matrix.Count(n), matrix.New[float32](n, n), parallel.NewTurns((length+piece-1)/piece)
	err := parallel.With(ctx, len(turns)-1, func() func(int) error {
		var tiles kernel.Tiles
		part, products := matrix.New[float32](n, piece), memory.Table[float32](n, n)
		return func(p int) error {
			defer turns.End(p)
			fill(part, p*piece)
			// Band by band of columns, from the diagonal down.
			blockAt := func(lo int) matrix.Dense[float32] {
				width := min(band, n-lo)
				return matrix.Dense[float32]{Rows: n - lo, Cols: width, Data: products[lo*n:][:(n-lo)*width]}
			}
			for lo := 0; lo < n; lo += band {
				tiles.Gather(part, all[lo:min(n, lo+band)])
				kernel.Multiply(blockAt(lo), part.Span(lo, n), &tiles)
			}
			return turns.Take(ctx, p, func() error {
				for lo := 0; lo < n; lo += band {
					for i, block := lo, blockAt(lo); i < n; i++ {
						sums := gram.Row(i)[lo:]
						for j, v := range block.Row(i - lo) {
							sums[j] += v
						}
					}
				}
				return nil
			})
		}
	})
	for i := range n {
		for j, v := range gram.Row(i)[:i] {
			gram.Row(j)[i] = v
		}
	}
	return gram, err
}

// combine sets dst to mix·rows. It may be the first of the rows themselves.
func combine(ctx context.Context, dst, mix, rows matrix.Dense[float32]) error {
	const band = kernel.Lanes
	return parallel.With(ctx, (rows.Cols+band-1)/band, func() func(int) error {
		var tiles kernel.Tiles
		cells := make([]float32, mix.Rows*band)
		return func(b int) error {
			lo, hi := b*band, min(rows.Cols, (b+1)*band)
			mixed := matrix.Dense[float32]{Rows: mix.Rows, Cols: hi - lo, Data: cells}
			tiles.GatherColumns(rows, lo, hi)
			kernel.Multiply(mixed, mix, &tiles)
			for i := range mixed.Rows {
				copy(dst.Row(i)[lo:hi], mixed.Row(i))
			}
			return nil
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
