package hierarchy

import (
	"cmp"
	"context"
	"slices"

	"github.com/concord/concord/internal/distance"
	"github.com/concord/concord/internal/fault"
	"github.com/concord/concord/internal/kernel"
)

// fewItems have a matrix that fits in the cache.
const fewItems = 1024

// Build makes the tree of a source by the quickest algorithm for the method. A source
// that is a matrix is destroyed, unless the method is Single. Weights are as in Link.
func Build(ctx context.Context, source distance.Source, method *Method, weights []float64) (Tree, error) {
	var (
		edges []Edge
		err   error
	)
	if points, computed := source.(*distance.Points); method == Single {
		edges, err = spanningTree(ctx, source)
	} else if computed {
		edges, err = pointEdges(ctx, points, method, weights)
	} else {
		edges, err = matrixEdges(ctx, source, method, weights)
	}
	if err != nil {
		return nil, err
	}
	return method.tree(edges), nil
}

func matrixEdges(ctx context.Context, source distance.Source, method *Method, weights []float64) ([]Edge, error) {
	d, err := distance.AsMatrix(ctx, source)
	if err != nil {
		return nil, err
	}
	return linkEdges(ctx, d, method, weights)
}

// NeedsMatrix reports whether Build holds every distance between n points.
// Methods that could do without use the matrix where it is small beside the
// data, since they would otherwise compute each distance several times.
func NeedsMatrix(method *Method, n, features int) bool {
	const mostItems = 23_000 // 2 GiB
	switch method {
	case Single:
		return false
	case Ward:
		return n <= max(fewItems, min(mostItems, 32*features))
	case Centroid, Median:
		return n <= max(fewItems, min(mostItems, 256*features))
	default:
		return true
	}
}

func pointEdges(ctx context.Context, points *distance.Points, method *Method, weights []float64) ([]Edge, error) {
	switch x, euclidean := points.Coordinates(); {
	case method.Squared && !euclidean:
		return nil, fault.Invalidf("%s linkage needs Euclidean distances: use the metric euclidean, seuclidean or mahalanobis, or another linkage", method.Name)
	case weights != nil && NeedsMatrix(method, x.Rows, x.Cols):
		return matrixEdges(ctx, points, method, weights)
	case NeedsMatrix(method, x.Rows, x.Cols):
		return linkPoints(ctx, points, method)
	case method == Ward:
		return reciprocalRounds(ctx, newCentroids(x, method, weights), x.Rows)
	default:
		return closestFirst(ctx, newCentroids(x, method, weights), x.Rows, kernel.FoldQueries)
	}
}

// linkPoints links the matrix of the points. A chain works from the first items
// on, and reads a cache line for each live item before the one that it looks at.
// So with neighbours side by side, those lines are few and stay in the cache.
func linkPoints(ctx context.Context, points *distance.Points, method *Method) ([]Edge, error) {
	var order []int32
	if method.reducible && points.Len() > 2*fewItems {
		var err error
		if order, err = neighbourlyOrder(ctx, points); err != nil {
			return nil, err
		}
		points = points.Select(order)
	}
	d, err := distance.Condense(ctx, points)
	if err != nil {
		return nil, err
	}
	edges, err := linkEdges(ctx, d, method, nil)
	for i := 0; order != nil && i < len(edges); i++ {
		edges[i].A, edges[i].B = int(order[edges[i].A]), int(order[edges[i].B])
	}
	return edges, err
}

// neighbourlyOrder sorts items by their nearest landmark, and landmarks by their own tree.
func neighbourlyOrder(ctx context.Context, points *distance.Points) ([]int32, error) {
	n := points.Len()
	landmarks, order := make([]int32, min(n/64, distance.TileCols)), make([]int32, n)
	for i := range landmarks {
		landmarks[i] = int32(i * n / len(landmarks))
	}
	for i := range order {
		order[i] = int32(i)
	}
	tree, err := Build(ctx, points.Select(landmarks), Average, nil)
	if err != nil {
		return nil, err
	}
	starts, places := tree.Starts(), make([]int, len(landmarks)+n)
	err = distance.Sweep(ctx, points.Select(slices.Concat(landmarks, order)), distance.TileCols, func(s *distance.Scanner, rows distance.Span) {
		s.Scan(rows, distance.Span{Hi: len(landmarks)}, func(i, _ int, d []float64) { places[i] = starts[kernel.ArgMin(d)] })
	})
	places = places[len(landmarks):]
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(places[a]-places[b], int(a-b)) })
	return order, err
}
