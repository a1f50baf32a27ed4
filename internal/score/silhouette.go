package score

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/distance"
	"github.com/concord/concord/internal/kernel"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/numbering"
	"github.com/concord/concord/internal/parallel"
)

// Selector returns the distances among the given items, in the order given.
type Selector func(items []int32) (distance.Source, error)

// Silhouette is the mean of (b − a) / max(a, b) (Rousseeuw 1987), where a is an
// item's mean distance to the rest of its cluster and b that to the nearest other
// cluster. An item that is alone scores 0. The clustering must be Comparable.
// No distance is read twice, and memory is linear in the items.
func Silhouette(ctx context.Context, among Selector, c Clustering) (float64, error) {
	members := c.members()
	source, err := among(members.Items)
	if err != nil {
		return 0, err
	}
	s := newPairSums(members, c.Weights)
	if x, ok := distance.SquaredCoordinates(source); ok {
		err = s.fromCentroids(ctx, x)
	} else if source, err = distance.Rough(ctx, source); err == nil {
		err = s.sweep(ctx, source)
	}
	if err != nil {
		return 0, err
	}
	sum := 0.0
	for i, weight := range s.weights {
		others, b := s.sizes[s.cluster[i]]-min(1, weight), s.nearest[i]
		if a := s.own[i] / others; others > 0 && a != b {
			sum += weight * (b - a) / max(a, b)
		}
	}
	return sum / matrix.Sum(s.sizes), nil
}

// pairSums adds up distances between items that lie in the order of their clusters.
// Each pair i < j counts along row i, and down column j.
type pairSums struct {
	cluster []int32 // of each item
	weights []float64
	ends    []int // of each cluster
	sizes   []float64
	own     []float64 // the sum of the distances to the item's own cluster
	nearest []float64 // the least mean distance to another cluster so far
	down    []float64 // each column's sum over the rows of the present cluster
}

func newPairSums(members numbering.Members, weights []float64) *pairSums {
	n := len(members.Items)
	s := &pairSums{ends: members.Starts[1:], own: make([]float64, n), nearest: slices.Repeat([]float64{math.Inf(1)}, n), down: make([]float64, n)}
	for c := range members.Len() {
		size := 0.0
		for _, item := range members.Of(c) {
			s.cluster, s.weights = append(s.cluster, int32(c)), append(s.weights, weightOf(weights, int(item)))
			size += weightOf(weights, int(item))
		}
		s.sizes = append(s.sizes, size)
	}
	return s
}

// fromCentroids needs no pairs: an item's mean squared distance to a cluster is
// that to its centroid, plus the cluster's own mean.
func (s *pairSums) fromCentroids(ctx context.Context, x matrix.Stream[float64]) error {
	scatter, err := NewScatter(ctx, x, Clustering{s.cluster, s.weights})
	if err != nil {
		return err
	}
	centroids, k := distance.NewPanel(scatter.centroids), len(s.sizes)
	return parallel.With(ctx, (x.Rows+distance.TileRows-1)/distance.TileRows, func() func(int) error {
		moved, cells := matrix.New[float64](distance.TileRows, x.Cols), make([]float64, distance.TileRows*(k+kernel.FoldItems))
		return func(piece int) error {
			lo := piece * distance.TileRows
			tile := distance.Tile(cells, min(distance.TileRows, x.Rows-lo), k)
			x.Read(moved.Span(0, tile.Rows), lo)
			for a := range tile.Rows {
				row := moved.Row(a)
				for j, value := range scatter.origin {
					row[j] -= value
				}
			}
			centroids.Fold(kernel.SquaredDifference, tile, moved.Data, 0)
			for a := range tile.Rows {
				for c, square := range tile.Row(a)[:k] {
					if mean := square + scatter.errors[c]/s.sizes[c]; int32(c) == s.cluster[lo+a] {
						s.own[lo+a] = mean * s.sizes[c]
					} else {
						s.nearest[lo+a] = min(s.nearest[lo+a], mean)
					}
				}
			}
			return nil
		}
	})
}

// sweep takes a band of rows at a time, and its tiles of columns in parallel. A
// row's sum over the part of cluster c in tile t goes to along[row][c+t].
func (s *pairSums) sweep(ctx context.Context, source distance.Source) error {
	const band = 256
	n, tile := source.Len(), band
	if n > 32*band { // then wider tiles still keep the cores busy
		tile *= 2
	}
	tiles := (n + tile - 1) / tile
	along := matrix.New[float64](min(n, band), len(s.sizes)+tiles)
	spare := make(chan *distance.Scanner, tiles)
	for top := 0; top < n; top += band {
		rows := distance.Span{Lo: top, Hi: min(n, top+band)}
		err := parallel.For(ctx, tiles-top/tile, func(piece int) {
			var scanner *distance.Scanner
			select {
			case scanner = <-spare:
			default:
				scanner = distance.NewScanner(source)
			}
			t := top/tile + piece
			scanner.Scan(rows, distance.Span{Lo: max(top, t*tile), Hi: min(n, (t+1)*tile)}, func(i, j int, d []float64) {
				s.add(along.Row(i - top)[t:], i, j, d)
			})
			spare <- scanner
		})
		if err != nil {
			return err
		}
		for i := rows.Lo; i < rows.Hi; i++ {
			s.finishRow(i, along.Row(i-top), tile)
		}
	}
	return nil
}

// add takes the distances from item i to items j, j+1, …
func (s *pairSums) add(along []float64, i, j int, d []float64) {
	first, end := max(i, j), j+len(d)
	for lo := first; lo < end; {
		c := s.cluster[lo]
		hi := min(end, s.ends[c])
		along[c] = addBothWays(s.down[lo:hi], d[lo-j:hi-j], s.weights[lo:hi], s.weights[i])
		lo = hi
	}
	if first == i && i < end {
		s.own[i] = s.down[i]
	}
	if c := s.cluster[i]; i+1 == s.ends[c] {
		for col := max(i+1, j); col < end; col++ {
			s.nearest[col], s.down[col] = min(s.nearest[col], s.down[col]/s.sizes[c]), 0
		}
	}
}

// addBothWays adds weight·d to down, and returns the dot product of d and weights.
func addBothWays(down, d, weights []float64, weight float64) float64 {
	var even, odd float64
	down, weights = down[:len(d)], weights[:len(d)]
	j := 1
	for ; j < len(d); j += 2 {
		even, odd = even+float64(d[j-1]*weights[j-1]), odd+float64(d[j]*weights[j])
		down[j-1], down[j] = down[j-1]+float64(weight*d[j-1]), down[j]+float64(weight*d[j])
	}
	if j == len(d) {
		even, down[j-1] = even+float64(d[j-1]*weights[j-1]), down[j-1]+float64(weight*d[j-1])
	}
	return even + odd
}

// finishRow joins the pieces of row i, cluster by cluster.
func (s *pairSums) finishRow(i int, along []float64, tile int) {
	for lo, c := i, int(s.cluster[i]); c < len(s.sizes); lo, c = s.ends[c], c+1 {
		sum := 0.0
		for _, piece := range along[c+lo/tile : c+(s.ends[c]-1)/tile+1] {
			sum += piece
		}
		if lo == i {
			s.own[i] += sum
		} else {
			s.nearest[i] = min(s.nearest[i], sum/s.sizes[c])
		}
	}
}
