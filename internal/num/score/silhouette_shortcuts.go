package score

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// fromCentroids needs no pairs: an item's mean squared distance to a cluster is
// that to its centroid, plus the cluster's own mean.
func (s *pairSums) fromCentroids(ctx context.Context, x matrix.Stream[float64]) error {
	scatter, err := NewScatter(ctx, x, Clustering{s.cluster, s.weights})
	if err != nil {
		return err
	}
	centroids, k := distance.NewPanel(scatter.centroids.Stream()), len(s.sizes)
	return parallel.With(ctx, (x.Rows+distance.TileRows-1)/distance.TileRows, func() func(int) error {
		moved, cells := matrix.New[float64](distance.TileRows, x.Cols), make([]float64, distance.TileRows*(k+kernel.FoldItems))
		return func(piece int) error {
			lo := piece * distance.TileRows
			tile := distance.Tile(cells, min(distance.TileRows, x.Rows-lo), k)
			x.Read(moved.Span(0, tile.Rows), lo)
			for a := range tile.Rows {
				floats.Sub(moved.Row(a), scatter.origin)
			}
			centroids.Fold(kernel.SquaredDifference, tile, moved.Data, 0)
			for a := range tile.Rows {
				for c, square := range tile.Row(a)[:k] {
					s.record(lo+a, c, square*s.sizes[c]+scatter.errors[c])
				}
			}
			return nil
		}
	})
}

// fromMatrix reads stored distances in their own order, since gathering them in
// that of the clusters would miss the cache for each. It needs a sum for every item and cluster.
func (s *pairSums) fromMatrix(ctx context.Context, source distance.Source, items []int32) error {
	n, k := source.Len(), len(s.sizes)
	clusters, weights := make([]int32, n), make([]float64, n) // an item that does not count weighs 0
	for at, item := range items {
		clusters[item], weights[item] = s.cluster[at], s.weights[at]
	}
	toLater, toEarlier := matrix.New[float64](n, k), matrix.New[float64](k, n)
	err := parallel.For(ctx, k, func(c int) {
		scanner, lo := distance.NewScanner(source), 0
		if c > 0 {
			lo = s.ends[c-1]
		}
		for _, item := range items[lo:s.ends[c]] {
			if ctx.Err() != nil {
				return
			}
			scanner.ScanUpper(distance.Span{Lo: int(item), Hi: int(item) + 1}, func(i, first int, d []float64) {
				along, down, own := toLater.Row(i), toEarlier.Row(c)[first:][:len(d)], weights[i]
				clusters, weights := clusters[first:][:len(d)], weights[first:][:len(d)]
				for j, gap := range d {
					along[clusters[j]] += float64(weights[j] * gap)
					down[j] += float64(own * gap)
				}
			})
		}
	})
	for at, item := range items {
		for c, sum := range toLater.Row(int(item)) {
			s.record(at, c, sum+toEarlier.Row(c)[item])
		}
	}
	return err
}

// record takes the sum of the distances from item i to cluster c.
func (s *pairSums) record(i, c int, sum float64) {
	if int32(c) == s.cluster[i] {
		s.own[i] = sum
	} else {
		s.nearest[i] = min(s.nearest[i], sum/s.sizes[c])
	}
}
