package hierarchy

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// pooling gathers the distances between items into those between their clusters.
type pooling struct {
	method   *Method
	source   distance.Source
	members  [][]int32
	clusters []int32   // by item
	shares   []float64 // by item
	sorted   bool      // whether items lie in the order of their clusters

	pooled distance.Matrix[float64]
	locks  []sync.Mutex // one for each band of its rows
}

// condense returns the matrix of the live clusters, in their order: for Ward, that of their centroids.
func (g *groups) condense(ctx context.Context) (distance.Matrix[float64], error) {
	p := &pooling{method: g.method, source: g.source, clusters: make([]int32, g.source.Len()), shares: g.shares}
	var spreads []float64
	for cluster, members := range g.members {
		if members != nil {
			p.members, spreads = append(p.members, members), append(spreads, g.spreads[cluster])
		}
	}
	if _, computed := g.source.(*distance.Points); computed && g.method != Ward { // which are quick only in tiles; Ward's rows do not blend
		p.sort()
	}
	for cluster, members := range p.members {
		for _, item := range members {
			p.clusters[item] = int32(cluster)
		}
	}
	m := len(p.members)
	p.pooled, p.locks = distance.NewMatrix[float64](m), make([]sync.Mutex, (m+distance.TileRows-1)/distance.TileRows)
	err := parallel.With(ctx, len(p.locks), func() func(int) error {
		b := &band{pooling: p, scanner: distance.NewScanner(p.source), cells: matrix.New[float64](distance.TileRows, m)}
		return func(piece int) error {
			b.pool(piece*distance.TileRows, min(m, (piece+1)*distance.TileRows))
			return nil
		}
	})
	if err != nil || g.method != Ward {
		return p.pooled, err
	}
	return p.pooled, parallel.For(ctx, m, func(a int) {
		row := p.pooled.After(a)
		for b, spread := range spreads[a+1:] {
			row[b] -= spreads[a] + spread
			if row[b] < 0 {
				row[b] = 0
			}
		}
		kernel.Sqrt(row, row)
	})
}

// sort renumbers the items in the order of their clusters.
func (p *pooling) sort() {
	order := slices.Concat(p.members...)
	p.source, p.shares, p.sorted = distance.Select(p.source, order), matrix.Pick(p.shares, order), true
	item := int32(0)
	for _, members := range p.members {
		for at := range members {
			members[at] = item
			item++
		}
	}
}

// band pools the rows of a few clusters. A pair of items counts in the row of its first.
type band struct {
	*pooling
	scanner *distance.Scanner
	cells   matrix.Dense[float64]
	lo      int
	// Consecutive rows of one cluster are pooled as they come, which vectors can do.
	pending        []float64
	cluster, first int
	share          float64
}

func (b *band) pool(lo, hi int) {
	b.lo = lo
	if !b.sorted {
		for _, item := range slices.Concat(b.members[lo:hi]...) {
			b.scanner.ScanUpper(distance.Span{Lo: int(item), Hi: int(item) + 1}, b.scatterRow)
		}
		b.addBothTriangles(lo, hi)
		return
	}
	last := b.members[hi-1]
	b.scanner.ScanUpper(distance.Span{Lo: int(b.members[lo][0]), Hi: int(last[len(last)-1]) + 1}, b.visit)
	b.flush()
	for own := lo; own < hi; own++ {
		part := b.cells.Row(own - lo)
		copy(b.pooled.After(own), part[own+1:])
		clear(part[lo:])
	}
}

// addBothTriangles is for items in any order. A cell then has two parts, whose order does not matter.
func (b *band) addBothTriangles(lo, hi int) {
	var turned [distance.TileRows][distance.TileRows]float64
	for first := 0; first < hi; first += distance.TileRows {
		end := min(hi, first+distance.TileRows)
		for a := range hi - lo {
			for other, d := range b.cells.Row(a)[first:end] {
				turned[other][a] = d
			}
		}
		b.locks[first/distance.TileRows].Lock()
		for other := first; other < end; other++ {
			from := max(lo, other+1)
			b.add(b.pooled.After(other)[from-other-1:], turned[other-first][from-lo:hi-lo])
		}
		b.locks[first/distance.TileRows].Unlock()
	}
	b.locks[lo/distance.TileRows].Lock()
	defer b.locks[lo/distance.TileRows].Unlock()
	for own := lo; own < hi; own++ {
		b.add(b.pooled.After(own), b.cells.Row(own - lo)[own+1:])
		clear(b.cells.Row(own - lo))
	}
}

func (p *pooling) add(cells, parts []float64) {
	cells = cells[:len(parts)]
	if p.method == Complete {
		kernel.Raise(cells, parts)
	} else {
		floats.Add(cells, parts)
	}
}

func (b *band) visit(i, j int, d []float64) {
	switch {
	case int(b.clusters[i]) != b.cluster || j != b.first || len(d) != len(b.pending):
		b.flush()
		b.pending, b.cluster, b.first, b.share = append(b.pending, d...), int(b.clusters[i]), j, b.shares[i]
	case b.method == Complete:
		kernel.Raise(b.pending, d)
	default:
		b.share += b.shares[i]
		kernel.Blend(b.pending, d, b.shares[i]/b.share)
	}
}

func (b *band) flush() {
	if len(b.pending) > 0 {
		b.scatter(b.cluster, b.share, b.first, b.pending)
		b.pending = b.pending[:0]
	}
}

func (b *band) scatterRow(i, j int, d []float64) { b.scatter(int(b.clusters[i]), b.shares[i], j, d) }

// scatter takes the distances from a share of a cluster to items first, first+1, …
func (b *band) scatter(cluster int, share float64, first int, distances []float64) {
	row, clusters, shares := b.cells.Row(cluster-b.lo), b.clusters[first:][:len(distances)], b.shares[first:][:len(distances)]
	switch b.method {
	case Complete:
		bits := packed.Values[uint64](packed.Bytes(row)) // which are in the order of the values, as none is negative
		for j, d := range distances {
			bits[clusters[j]] = max(bits[clusters[j]], math.Float64bits(d))
		}
	case Ward:
		for j, d := range distances {
			row[clusters[j]] += share * shares[j] * d * d
		}
	default:
		for j, d := range distances {
			row[clusters[j]] += share * shares[j] * d
		}
	}
}
