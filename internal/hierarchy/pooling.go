package hierarchy

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/concord/concord/internal/distance"
	"github.com/concord/concord/internal/kernel"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/packed"
	"github.com/concord/concord/internal/parallel"
)

// pooling gathers the distances between items into those between their clusters.
type pooling struct {
	largest  bool // rather than the mean
	source   distance.Source
	members  [][]int32
	clusters []int32   // by item
	shares   []float64 // by item
	sorted   bool      // whether items lie in the order of their clusters

	mu     sync.Mutex
	pooled distance.Matrix[float64]
}

// condense returns the matrix of the live clusters, in their order.
func (g *groups) condense(ctx context.Context) (distance.Matrix[float64], error) {
	n := g.source.Len()
	p := &pooling{largest: g.method == Complete, source: g.source, clusters: make([]int32, n), shares: g.shares}
	p.members = slices.DeleteFunc(g.members, func(members []int32) bool { return members == nil })
	if _, computed := g.source.(*distance.Points); computed { // which are quick only in tiles
		order := slices.Concat(p.members...)
		p.source, p.shares, p.sorted = distance.Select(g.source, order), make([]float64, n), true
		item := int32(0)
		for _, members := range p.members {
			for at := range members {
				members[at], p.shares[item] = item, g.shares[order[item]]
				item++
			}
		}
	}
	for cluster, members := range p.members {
		for _, item := range members {
			p.clusters[item] = int32(cluster)
		}
	}
	m := len(p.members)
	p.pooled = distance.NewMatrix[float64](m)
	return p.pooled, parallel.With(ctx, (m+distance.TileRows-1)/distance.TileRows, func() func(int) error {
		b := &band{pooling: p, scanner: distance.NewScanner(p.source), cells: matrix.New[float64](distance.TileRows, m)}
		return func(piece int) error {
			b.pool(piece*distance.TileRows, min(m, (piece+1)*distance.TileRows))
			return nil
		}
	})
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
	if last := b.members[hi-1]; b.sorted {
		b.scanner.ScanUpper(distance.Span{Lo: int(b.members[lo][0]), Hi: int(last[len(last)-1]) + 1}, b.visit)
	} else {
		for _, item := range slices.Concat(b.members[lo:hi]...) {
			b.scanner.ScanUpper(distance.Span{Lo: int(item), Hi: int(item) + 1}, b.visit)
		}
	}
	b.flush()
	if !b.sorted { // then a cell has two parts, whose order does not matter
		b.mu.Lock()
		defer b.mu.Unlock()
		for other := range hi {
			base := b.pooled.Index(other, 0)
			for own := max(lo, other+1); own < hi; own++ {
				b.pooled.Cells[base+own] = b.both(b.pooled.Cells[base+own], b.cells.Data[(own-lo)*b.cells.Cols+other])
			}
		}
	}
	for own := lo; own < hi; own++ {
		row, part := b.pooled.After(own), b.cells.Row(own-lo)
		if b.sorted {
			copy(row, part[own+1:])
			clear(part[lo:])
			continue
		}
		for other, d := range part[own+1:] {
			row[other] = b.both(row[other], d)
		}
		clear(part)
	}
}

func (p *pooling) both(a, b float64) float64 {
	if p.largest {
		return math.Float64frombits(max(math.Float64bits(a), math.Float64bits(b))) // neither is negative
	}
	return a + b
}

func (b *band) visit(i, j int, d []float64) {
	if int(b.clusters[i]) != b.cluster || j != b.first || len(d) != len(b.pending) {
		b.flush()
		b.pending, b.cluster, b.first, b.share = append(b.pending, d...), int(b.clusters[i]), j, b.shares[i]
		return
	}
	if b.share += b.shares[i]; b.largest {
		kernel.Raise(b.pending, d)
	} else {
		kernel.Blend(b.pending, d, b.shares[i]/b.share)
	}
}

func (b *band) flush() {
	if len(b.pending) == 0 {
		return
	}
	pending, share, row := b.pending, b.share, b.cells.Row(b.cluster-b.lo)
	clusters, shares := b.clusters[b.first:][:len(pending)], b.shares[b.first:][:len(pending)]
	if b.largest {
		bits := packed.Values[uint64](packed.Bytes(row))
		for j, d := range pending {
			bits[clusters[j]] = max(bits[clusters[j]], math.Float64bits(d))
		}
	} else {
		for j, d := range pending {
			row[clusters[j]] += share * shares[j] * d
		}
	}
	b.pending = pending[:0]
}
