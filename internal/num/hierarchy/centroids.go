package hierarchy

import (
	"context"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// centroids is clusters as points in space, for the methods whose squared
// distances follow from those points: O(n) memory in place of a matrix.
type centroids struct {
	method   *Method
	features int
	// By lane, in the order of the clusters. A dead lane lies at infinity.
	panel    distance.Panel
	clusters []int
	inverses []float64 // 1/weight
	dead     int
	// By cluster.
	lanes   []int
	weights []float64

	searchers sync.Pool
	spare     matrix.Dense[float64]
}

func newCentroids(x matrix.Dense[float64], method *Method, weights []float64) *centroids {
	c := &centroids{
		method: method, features: x.Cols, panel: distance.NewPanel(x.Stream()),
		clusters: make([]int, x.Rows), inverses: make([]float64, x.Rows),
		lanes: make([]int, x.Rows), weights: leafWeights(x.Rows, weights),
		spare: matrix.New[float64](2, x.Cols),
	}
	c.searchers.New = func() any {
		return &searcher{c, matrix.New[float64](distance.TileRows, x.Cols), make([]float64, distance.TileRows*distance.TileCols)}
	}
	// Means lose digits far from the origin, so move it into the data.
	origin, row := middle(x), c.spare.Row(0)
	for i := range x.Rows {
		c.panel.Set(i, floats.SubTo(row, x.Row(i), origin))
		c.clusters[i], c.lanes[i], c.inverses[i] = i, i, 1/c.weights[i]
	}
	return c
}

// middle returns the median of each column over a few evenly spaced rows.
func middle(x matrix.Dense[float64]) []float64 {
	rows := make([]int32, min(x.Rows, 31))
	for i := range rows {
		rows[i] = int32(i * x.Rows / len(rows))
	}
	return matrix.Medians(x.Select(rows))
}

func (c *centroids) join(i, j int, _ float64) {
	from, to := c.spare.Row(0), c.spare.Row(1)
	c.panel.Get(from, c.lanes[i])
	c.panel.Get(to, c.lanes[j])
	kernel.Blend(to, from, c.method.Coefficients(c.weights[i], c.weights[j], 0).AlphaI)
	c.panel.Set(c.lanes[j], to)
	c.weights[j] += c.weights[i]
	c.inverses[c.lanes[j]] = 1 / c.weights[j]
	c.panel.Set(c.lanes[i], []float64{math.Inf(1)})
	c.clusters[c.lanes[i]] = noCluster
	c.dead++
}

// pack closes the gaps that dead lanes leave.
func (c *centroids) pack() {
	kept, row := 0, c.spare.Row(0)
	for lane, cluster := range c.clusters {
		if cluster != noCluster {
			c.panel.Get(row, lane)
			c.panel.Set(kept, row)
			c.clusters[kept], c.inverses[kept], c.lanes[cluster] = cluster, c.inverses[lane], kept
			kept++
		}
	}
	c.clusters, c.inverses, c.dead = c.clusters[:kept], c.inverses[:kept], 0
}

func (c *centroids) search(ctx context.Context, queries []query, found []neighbour) error {
	if c.dead > len(c.clusters)/32 {
		c.pack()
	}
	return parallel.Spans(ctx, len(queries), distance.TileRows, func(lo, hi int) {
		s := c.searchers.Get().(*searcher)
		defer c.searchers.Put(s)
		s.search(queries[lo:hi], found)
	})
}

// searcher is the scratch space for up to distance.TileRows queries.
type searcher struct {
	*centroids
	points matrix.Dense[float64]
	cells  []float64
}

func (s *searcher) search(queries []query, found []neighbour) {
	var earlier [distance.TileRows]neighbour
	first := len(s.clusters)
	for a, q := range queries {
		s.panel.Get(s.points.Row(a), s.lanes[q.cluster])
		found[q.cluster] = neighbour{noCluster, math.Inf(1)}
		first = min(first, s.lanes[q.cluster])
		if !q.laterOnly {
			first = 0
		}
	}
	for lo := first - first%kernel.FoldItems; lo < len(s.clusters); lo += distance.TileCols {
		width := min(distance.TileCols, len(s.clusters)-lo)
		tile := distance.Tile(s.cells, len(queries), width)
		s.panel.Fold(kernel.SquaredDifference, tile, s.points.Data, lo)
		for a, q := range queries {
			best, squares, own := &found[q.cluster], tile.Row(a)[:width], s.lanes[q.cluster]
			if own < lo || own >= lo+width {
				s.improve(best, own, lo, squares)
				continue
			}
			// Later clusters win a tie, so that equal ones do not all choose the first.
			s.improve(best, own, lo, squares[:own-lo])
			earlier[a], *best = *best, neighbour{noCluster, best.distance*(1+0x1p-50) + 0x1p-1000}
			s.improve(best, own, own+1, squares[own+1-lo:])
		}
	}
	for a, q := range queries {
		if best := &found[q.cluster]; best.cluster == noCluster || earlier[a].distance < best.distance {
			*best = earlier[a]
		}
	}
}

// improve looks for a nearer neighbour of lane own, given its squared distances from lanes lo, lo+1, …
func (c *centroids) improve(best *neighbour, own, lo int, squares []float64) {
	consider := func(at int) {
		if at >= 0 {
			if d := c.between(own, lo+at, squares[at]); d < best.distance {
				*best = neighbour{c.clusters[lo+at], d}
			}
		}
	}
	if c.method != Ward {
		consider(kernel.ArgMin(squares))
		return
	}
	for at, hits := 0, 1; ; at, hits = at+1, hits+1 {
		skip := kernel.FirstBelow(squares[at:], c.inverses[lo+at:], best.distance/2, best.distance/2*c.inverses[own])
		if skip < 0 {
			return
		}
		at += skip
		if consider(at); hits == 4 { // in sorted data every lane would be a hit
			consider(kernel.ArgMin(squares))
		}
	}
}

// between turns the squared distance between two lanes into the method's own.
func (c *centroids) between(a, b int, square float64) float64 {
	if c.method == Ward {
		return 2 * square / (c.inverses[a] + c.inverses[b])
	}
	return square
}
