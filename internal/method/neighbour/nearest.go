// Package neighbour finds the points nearest to a point.
package neighbour

import (
	"context"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// Nearest returns each point's k nearest others, nearest first, for 0 < k < the points.
// It measures every pair, and is fastest when the points are in random order.
func Nearest(ctx context.Context, points matrix.Dense[float32], k int) (matrix.Dense[int32], error) {
	const rowsAtOnce = 24
	n := points.Rows
	tiles, all, nearest := kernel.NewTiles(points), matrix.Count(n), matrix.New[int32](n, k)
	return nearest, parallel.With(ctx, (n+rowsAtOnce-1)/rowsAtOnce, func() func(int) error {
		room := matrix.New[float32](rowsAtOnce, n)
		return func(span int) error {
			lo := span * rowsAtOnce
			rows := points.Span(lo, min(n, lo+rowsAtOnce))
			distances, lists := room.Span(0, rows.Rows), Shortlists(rows.Rows, k)
			kernel.SquaredDistances(distances, rows, tiles)
			for i := range rows.Rows {
				list := Shortlist(lists.Row(i))
				list.Offer(all, distances.Row(i), int32(lo+i))
				list.IDs(nearest.Row(lo + i)[:0])
			}
			return nil
		}
	})
}
