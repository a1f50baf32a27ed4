package kmeans

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/concord/concord/internal/kernel"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/memory"
)

// denseForm narrows and tiles one block of rows at a time.
type denseForm struct {
	Table
	typical matrix.Dense[float64] // a few rows
	origin  []float64
}

func newDenseForm(t Table) denseForm {
	typical := firstRows(t.X.Select(t.Sample))
	return denseForm{t, typical, medians(typical)}
}

func (d denseForm) fit(ctx context.Context, rows []int32, weights []float64, o Options) (*Result, error) {
	return fitHeld(ctx, unmerged(d.X.Select(rows), weights), o)
}

func (d denseForm) measure(ctx context.Context, labels []int32, k int) (Clusters, error) {
	return measure(ctx, d.X, d.Weights, labels, k)
}

func (d denseForm) hides(c Clusters) bool { return frame{origin: d.origin}.hides(c) }

// assign leaves a row that is too far from every centroid for float32 with the first.
func (d denseForm) assign(ctx context.Context, centroids matrix.Dense[float64], labels []int32, errors []float32) (Clusters, bool, error) {
	known := matrix.Dense[float64]{Rows: centroids.Rows + d.typical.Rows, Cols: centroids.Cols, Data: slices.Concat(centroids.Data, d.typical.Data)}
	f, narrowed, err := framed(ctx, known.Stream(), d.origin)
	if err != nil {
		return Clusters{}, false, err
	}
	var changed atomic.Bool
	clusters, err := measureWith(ctx, d.X, d.Weights, labels, centroids.Rows, func() labeller {
		var tiles kernel.Tiles
		var all, nearest []int32
		var points matrix.Dense[float32]
		return func(first int, block matrix.Dense[float64]) {
			if block.Rows > points.Rows {
				points, all = matrix.New[float32](block.Rows, block.Cols), matrix.Count(block.Rows)
			}
			f.narrow(points, block)
			tiles.Gather(points, all[:block.Rows])
			nearest = memory.Resize(nearest, block.Rows)
			Assign(&tiles, narrowed.Span(0, centroids.Rows), nearest, errors[first:])
			if own := labels[first:][:block.Rows]; !slices.Equal(own, nearest) {
				copy(own, nearest)
				changed.Store(true)
			}
		}
	})
	return clusters, changed.Load(), err
}
