package kmeans

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// denseStorage tiles one block of rows at a time, and updates the sums by those that change cluster.
type denseStorage struct {
	Table
	typical matrix.Dense[float64] // a few rows
	origin  []float64             // zeros if the Singles serve as they are
	total   *clusterSums          // of the labels; nil if every row must be counted
}

func newDenseStorage(t Table) *denseStorage {
	const nearby = 64 * 64 // an offset of up to 64 spreads costs 6 of the 24 bits
	d := &denseStorage{Table: t, typical: firstRows(t.X.Select(t.Sample))}
	d.origin = matrix.Medians(d.typical)
	spreads := make([]float64, d.typical.Rows)
	for i := range spreads {
		spreads[i] = matrix.SquaredDistance(d.typical.Row(i), d.origin)
	}
	slices.Sort(spreads)
	if t.Singles.Rows > 0 && matrix.SumOfSquares(d.origin) <= nearby*spreads[len(spreads)/2] {
		clear(d.origin)
	} else {
		d.Singles.Rows = 0
	}
	return d
}

func (d *denseStorage) fit(ctx context.Context, rows []int32, weights []float64, o Options) (*Result, error) {
	return fitHeld(ctx, unmerged(d.X.Select(rows), weights), o)
}

func (d *denseStorage) measure(ctx context.Context, labels []int32, k int) (Clusters, error) {
	return measure(ctx, d.X, d.Weights, labels, k)
}

func (d *denseStorage) losesPrecision(c Clusters) bool {
	return frame{origin: d.origin}.losesPrecision(c)
}

// assign leaves a row that is too far from every centroid for float32 with the first.
func (d *denseStorage) assign(ctx context.Context, centroids matrix.Dense[float64], labels []int32, errors []float32) (Clusters, bool, error) {
	known := matrix.Dense[float64]{Rows: centroids.Rows + d.typical.Rows, Cols: centroids.Cols, Data: slices.Concat(centroids.Data, d.typical.Data)}
	f, narrowed, err := framed(ctx, known.Stream(), d.origin)
	if err != nil {
		return Clusters{}, false, err
	}
	if d.total != nil && len(d.total.masses) != centroids.Rows {
		d.total = nil
	}
	p := &pass{centroids: narrowed.Span(0, centroids.Rows), weights: d.Weights, labels: labels, errors: errors, whole: d.total == nil}
	joined, left, err := sumInSpans(ctx, d.X.Rows, d.X.Cols, centroids.Rows, func(joined, left *clusterSums) func(lo, hi int) {
		if d.Singles.Rows > 0 && f.unit == 1 {
			return sweepRows(p, d.Singles, joined, left, func(block matrix.Dense[float32]) matrix.Dense[float32] { return block })
		}
		var points matrix.Dense[float32]
		return sweepRows(p, d.X, joined, left, func(block matrix.Dense[float64]) matrix.Dense[float32] {
			points = matrix.Dense[float32]{Rows: block.Rows, Cols: block.Cols, Data: memory.Resize(points.Data, len(block.Data))}
			f.narrow(points, block)
			return points
		})
	})
	if err != nil {
		return Clusters{}, false, err
	}
	if p.whole {
		d.total = joined
		return d.total.clusters(), p.changed.Load(), nil
	}
	d.total.take(joined, 1)
	if !d.total.remove(left) {
		d.total = nil
		clusters, err := d.measure(ctx, labels, centroids.Rows)
		return clusters, p.changed.Load(), err
	}
	return d.total.clusters(), p.changed.Load(), nil
}

// pass is one call of assign.
type pass struct {
	centroids matrix.Dense[float32]
	weights   []float64
	labels    []int32
	errors    []float32
	whole     bool // every row is counted as joining its cluster
	changed   atomic.Bool
}

// sweepRows returns one core's work on a span of rows. narrow puts a block in the centroids' frame.
func sweepRows[T float32 | float64](p *pass, x matrix.Stream[T], joined, left *clusterSums, narrow func(matrix.Dense[T]) matrix.Dense[float32]) func(lo, hi int) {
	var tiles kernel.Tiles
	var all, nearest []int32
	blocks := x.Blocks(lanes)
	visit := func(first int, block matrix.Dense[T]) {
		if len(all) < block.Rows {
			all, nearest = matrix.Count(block.Rows), make([]int32, block.Rows)
		}
		tiles.Gather(narrow(block), all[:block.Rows])
		Assign(&tiles, p.centroids, nearest, p.errors[first:])
		if p.whole {
			addRows(joined, block, nearest, p.weights, first)
		}
		labels, changed := p.labels[first:][:block.Rows], false
		for i, label := range nearest[:len(labels)] {
			if !p.whole && label != labels[i] {
				addRows(left, block.Span(i, i+1), labels[i:], p.weights, first+i)
				addRows(joined, block.Span(i, i+1), nearest[i:], p.weights, first+i)
			}
			labels[i], changed = label, changed || label != labels[i]
		}
		if changed {
			p.changed.Store(true)
		}
	}
	return func(lo, hi int) { blocks(lo, hi, visit) }
}
