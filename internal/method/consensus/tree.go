package consensus

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
)

// Link returns the tree of a linkage on 1 − co-association. Points, which may be
// empty, hold the items' coordinates, and only order the merges that tie at 1.
func Link(ctx context.Context, e *Ensemble, points matrix.Dense[float32], method *hierarchy.Method) (hierarchy.Tree, error) {
	if !NeedsMatrix(method, e.dividesByPair()) {
		edges, err := linkSparse(ctx, e.Weights, float64(e.Runs()), method == hierarchy.Single, countedNeighbours(e))
		if err != nil {
			return nil, err
		}
		return joinComponents(ctx, edges, points, e.Weights)
	}
	distances, err := NewCoassociation(e).Distances(ctx)
	if err != nil {
		return nil, err
	}
	return LinkDistances(ctx, distances, e.Weights, points, method)
}

// LinkDistances is Link, given 1 − co-association for every pair, which it destroys.
func LinkDistances(ctx context.Context, distances distance.Matrix[float32], weights []float64, points matrix.Dense[float32], method *hierarchy.Method) (hierarchy.Tree, error) {
	tree, err := hierarchy.Link(ctx, distances, method, weights)
	if err != nil || method.Geometric() { // its heights are not bounded by 1
		return tree, err
	}
	connected := slices.DeleteFunc(Edges(tree), func(edge hierarchy.Edge) bool { return edge.Height >= 1 })
	return joinComponents(ctx, connected, points, weights)
}

// NeedsMatrix reports whether Link holds a float32 for every pair of items.
func NeedsMatrix(method *hierarchy.Method, dividesByPair bool) bool {
	return dividesByPair || (method != hierarchy.Average && method != hierarchy.Single)
}

// LinkWeighted is average linkage in which a shared base cluster, numbered as by
// Offsets, counts for its weight in (0, 1] instead of 1. It divides by all runs.
func LinkWeighted(ctx context.Context, e *Ensemble, points matrix.Dense[float32], weights []float64) (hierarchy.Tree, error) {
	edges, err := linkSparse(ctx, e.Weights, float64(e.Runs()), false, weightedNeighbours(e, weights))
	if err != nil {
		return nil, err
	}
	return joinComponents(ctx, edges, points, e.Weights)
}

// Edges returns a tree's merges, each known by a leaf on either side.
func Edges(tree hierarchy.Tree) []hierarchy.Edge {
	order, starts := tree.Order(), tree.Starts()
	edges := make([]hierarchy.Edge, len(tree))
	for i, merge := range tree {
		edges[i] = hierarchy.Edge{A: int(order[starts[merge.Left]]), B: int(order[starts[merge.Right]]), Height: merge.Height}
	}
	return edges
}

// joinComponents completes a forest with merges at height 1, in the order of average
// linkage on the components' centroids or, without points, of the components' weights.
func joinComponents(ctx context.Context, edges []hierarchy.Edge, points matrix.Dense[float32], weights []float64) (hierarchy.Tree, error) {
	of, firsts := components(len(weights), slices.Values(edges))
	if points.Rows == 0 {
		totals := matrix.SumsBy(of, weights, len(firsts))
		slices.SortStableFunc(firsts, func(a, b int) int { return cmp.Compare(totals[of[a]], totals[of[b]]) })
		for _, first := range firsts[1:] {
			edges = append(edges, hierarchy.Edge{A: firsts[0], B: first, Height: 1})
		}
	} else if len(firsts) > 1 {
		distances, err := distance.Condensed(ctx, matrix.MeansBy(points, weights, of, len(firsts)), distance.Metric{Name: "euclidean"})
		if err != nil {
			return nil, err
		}
		top, err := hierarchy.Link(ctx, distances, hierarchy.Average, nil)
		if err != nil {
			return nil, err
		}
		for _, edge := range Edges(top) {
			edges = append(edges, hierarchy.Edge{A: firsts[edge.A], B: firsts[edge.B], Height: 1})
		}
	}
	return hierarchy.FromEdges(edges), nil
}

// components returns each item's connected component, and each component's first item.
func components(n int, edges iter.Seq[hierarchy.Edge]) (of []int32, firsts []int) {
	parents := hierarchy.NewForest(n)
	for edge := range edges {
		a, b := parents.Root(edge.A), parents.Root(edge.B)
		parents[max(a, b)] = int32(min(a, b))
	}
	of = make([]int32, n)
	for i := range of {
		if first := parents.Root(i); first == i {
			of[i], firsts = int32(len(firsts)), append(firsts, i)
		} else {
			of[i] = of[first]
		}
	}
	return of, firsts
}
