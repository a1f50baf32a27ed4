package hierarchy

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

const spanningBlock = distance.TileCols / 4

// spanningTree returns a minimum spanning tree, in O(n) memory and from one look
// at each distance. Each block of items gives a few edges that stand for all
// those inside it and from earlier items, and Kruskal's method joins those.
func spanningTree(ctx context.Context, source distance.Source) ([]Edge, error) {
	n := source.Len()
	blocks := (n + spanningBlock - 1) / spanningBlock
	edges, turns := make([]Edge, 0, 2*n), parallel.NewTurns(blocks)
	err := parallel.With(ctx, blocks, func() func(int) error {
		size := min(n, spanningBlock)
		s := &spanner{
			scanner: distance.NewScanner(source), cells: make([]float64, size*size),
			edges: make([]Edge, 0, 2*(n+size)), spare: make([]Edge, 2*(n+size)), sets: make(Forest, n),
		}
		return func(b int) error {
			defer turns.End(b)
			blockEdges := s.blockEdges(distance.Span{Lo: b * spanningBlock, Hi: min(n, (b+1)*spanningBlock)})
			return turns.Take(ctx, b, func() error {
				edges = s.kruskal(append(edges, blockEdges...))
				return nil
			})
		}
	})
	return edges, err
}

type spanner struct {
	scanner      *distance.Scanner
	cells        []float64
	edges, spare []Edge
	sets         Forest
}

// blockEdges returns a minimum spanning tree of the edges that end in block and start in or before it.
func (s *spanner) blockEdges(block distance.Span) []Edge {
	size := block.Hi - block.Lo
	square := matrix.Dense[float64]{Rows: size, Cols: size, Data: s.cells}
	s.scanner.Scan(block, block, func(i, _ int, d []float64) { copy(square.Row(i-block.Lo), d) })
	inner := prim(square)
	if block.Lo == 0 {
		return inner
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
		if len(edges)+size > cap(edges) {
			edges = s.kruskal(edges)
		}
	})
	return s.kruskal(edges)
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

// kruskal keeps, in place and by height, the edges of a minimum spanning forest.
func (s *spanner) kruskal(edges []Edge) []Edge {
	sortEdges(edges, s.spare)
	sets, kept := s.sets.reset(), edges[:0]
	for _, e := range edges {
		if a, b := sets.Root(e.A), sets.Root(e.B); a != b {
			sets[min(a, b)] = int32(max(a, b))
			kept = append(kept, e)
		}
	}
	return kept
}
