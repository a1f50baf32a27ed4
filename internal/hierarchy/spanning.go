package hierarchy

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/concord/concord/internal/distance"
	"github.com/concord/concord/internal/kernel"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/parallel"
)

const (
	spanningBlock = distance.TileCols / 2
	spanningWave  = 8 // blocks whose edges are held at once
)

// spanningTree returns a minimum spanning tree, in O(n) memory and from one look
// at each distance. Each block of items yields a few edges that stand for all
// those inside it and from earlier items, and Kruskal's method joins the yields.
func spanningTree(ctx context.Context, source distance.Source) ([]Edge, error) {
	n := source.Len()
	edges, spare := make([]Edge, 0, 2*n), make([]Edge, 2*n)
	spanners := sync.Pool{New: func() any {
		size := min(n, spanningBlock)
		return &spanner{distance.NewScanner(source), make([]float64, size*size), make([]Edge, 0, 2*(n+size)), make([]Edge, 2*(n+size))}
	}}
	yields := make([][]Edge, spanningWave)
	for first := 0; first < n; first += spanningWave * spanningBlock {
		yields = yields[:min(spanningWave, (n-first+spanningBlock-1)/spanningBlock)]
		err := parallel.For(ctx, len(yields), func(piece int) {
			s := spanners.Get().(*spanner)
			defer spanners.Put(s)
			b := len(yields) - 1 - piece // the longest first
			lo := first + b*spanningBlock
			yields[b] = s.yield(yields[b][:0], distance.Span{Lo: lo, Hi: min(n, lo+spanningBlock)})
		})
		if err != nil {
			return nil, err
		}
		for _, yield := range yields {
			edges = kruskal(append(edges, yield...), spare, n)
		}
	}
	return edges, nil
}

type spanner struct {
	scanner      *distance.Scanner
	cells        []float64
	edges, spare []Edge
}

// yield appends to dst a minimum spanning tree of the edges that end in block and start in or before it.
func (s *spanner) yield(dst []Edge, block distance.Span) []Edge {
	size := block.Hi - block.Lo
	square := matrix.Dense[float64]{Rows: size, Cols: size, Data: s.cells}
	s.scanner.Scan(block, block, func(i, _ int, d []float64) { copy(square.Row(i-block.Lo), d) })
	inner := prim(square)
	if block.Lo == 0 {
		return append(dst, inner...)
	}
	// From here on, cell (p, q) is the longest step on a known path from p to q.
	paths := NewCophenetic(FromEdges(inner))
	for p := range size {
		paths.Row(square.Row(p), p, 0)
	}
	edges := s.edges[:0]
	for _, e := range inner {
		edges = append(edges, Edge{block.Lo + e.A, block.Lo + e.B, e.Height})
	}
	s.scanner.Scan(distance.Span{Hi: block.Lo}, block, func(i, _ int, d []float64) {
		// Item i needs its edge to the nearest, p. Any other must beat the way through p.
		p := kernel.ArgMin(d)
		edges = append(edges, Edge{i, block.Lo + p, d[p]})
		known := square.Row(p)
		for q := range kernel.Below(d, known, 1, 0) {
			edges, known[q] = append(edges, Edge{i, block.Lo + q, d[q]}), d[q]
		}
		if len(edges) > 2*block.Hi {
			edges = kruskal(edges, s.spare, block.Hi)
		}
	})
	return append(dst, kruskal(edges, s.spare, block.Hi)...)
}

// prim grows a minimum spanning tree from item 0. Ties go to the lowest index.
func prim(square matrix.Dense[float64]) []Edge {
	edges := make([]Edge, 0, square.Rows)
	gaps, nearest := slices.Repeat([]float64{math.Inf(1)}, square.Rows), make([]int, square.Rows)
	for last := 0; len(edges) < square.Rows-1; {
		gaps[last] = math.NaN()
		for j, d := range square.Row(last) {
			if d < gaps[j] {
				gaps[j], nearest[j] = d, last
			}
		}
		last = kernel.ArgMin(gaps)
		edges = append(edges, Edge{nearest[last], last, gaps[last]})
	}
	return edges
}

// kruskal keeps, in place and by height, the edges of a minimum spanning forest of n items.
func kruskal(edges, spare []Edge, n int) []Edge {
	sortEdges(edges, spare)
	sets, kept := newForest(n), edges[:0]
	for _, e := range edges {
		if a, b := sets.root(e.A), sets.root(e.B); a != b {
			sets[min(a, b)] = int32(max(a, b))
			kept = append(kept, e)
		}
	}
	return kept
}
