package hierarchy

import (
	"context"
	"math"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/num/distance"
)

const (
	fewItems  = 1024   // have a matrix that fits in the cache
	manyItems = 23_000 // have one of 2 GiB
)

// Build makes the tree of a source by the quickest algorithm for the method. A source
// that is a matrix may be destroyed. Weights are as in Link.
func Build(ctx context.Context, source distance.Source, method *Method, weights []float64) (Tree, error) {
	if method.ofRoots != nil {
		d, err := distance.AsMatrix(ctx, source)
		if err != nil {
			return nil, err
		}
		return Link(ctx, d, method, weights)
	}
	squared := method.Squared
	if method == Single || method == Complete { // only the order of the distances matters
		source, squared = distance.Squares(source)
	}
	edges, err := findEdges(ctx, source, method, weights)
	if err != nil {
		return nil, err
	}
	if len(edges) < source.Len()-1 {
		return nil, errOverflow
	}
	return method.tree(edges, squared), nil
}

// tree makes a Tree of the merges that the method found, whose heights may be squared.
func (m *Method) tree(edges []Edge, squared bool) Tree {
	if squared {
		for i := range edges {
			edges[i].Height = math.Sqrt(max(0, edges[i].Height))
		}
	}
	if !m.reducible {
		return fromOrderedEdges(edges)
	}
	// Rounding must not sort a merge before one inside it.
	found := fromOrderedEdges(edges)
	for i, height := range found.Monotone(found.Heights()) {
		edges[i].Height = height
	}
	return FromEdges(edges)
}

func findEdges(ctx context.Context, source distance.Source, method *Method, weights []float64) (_ []Edge, err error) {
	if method == Single {
		return spanningTree(ctx, source)
	}
	points, computed := source.(*distance.Points)
	if computed && method.Squared {
		switch x, euclidean := points.Coordinates(); {
		case !euclidean:
			return nil, fault.Invalidf("%s linkage needs Euclidean distances: use the metric euclidean, seuclidean or mahalanobis, or another linkage", method.Name)
		case needsMatrix(method, x.Rows, x.Cols):
		case method == Ward:
			return reciprocalRounds(ctx, newCentroids(x.Dense(), method, weights), x.Rows)
		default:
			return closestFirst(ctx, newCentroids(x.Dense(), method, weights), x.Rows)
		}
	}
	if !computed && method.Squared {
		if err := distance.CheckSquares(source); err != nil {
			return nil, err
		}
	}
	if !method.shrinks() {
		return matrixEdges(ctx, source, method, weights)
	}
	if computed && !points.Quick() {
		if source, err = distance.Condense(ctx, points); err != nil {
			return nil, err
		}
	}
	return shrinkAndLink(ctx, source, method, weights)
}

func matrixEdges(ctx context.Context, source distance.Source, method *Method, weights []float64) ([]Edge, error) {
	if method.defers(source.Len()) {
		return deferredEdges(ctx, source, method, weights)
	}
	d, err := distance.AsMatrix(ctx, source)
	if err != nil {
		return nil, err
	}
	return linkEdges(ctx, d, method, weights)
}

// defers reports whether the method would spend its time on the columns of a matrix that is small enough to be mirrored.
func (m *Method) defers(n int) bool { return !m.reducible && n > 2*fewItems && n <= manyItems }

// Matrices returns the most memory that Build adds to its source, in condensed
// matrices of n items. A source that is a matrix has no features.
func Matrices(method *Method, n, features int) (matrices float64) {
	if features > 0 && !needsMatrix(method, n, features) {
		return 0
	}
	matrices = float64(min(1, features))
	if method.shrinks() {
		matrices += 0.5
	} else if method.defers(n) {
		matrices += 2 // the mirror image, and the rows of up to n/2 clusters
	}
	return matrices
}

// needsMatrix reports whether Build may hold every distance between n points.
// Methods that could do without use the matrix where it is small beside the
// data, since they would otherwise compute each distance several times.
func needsMatrix(method *Method, n, features int) bool {
	switch method {
	case Single:
		return false
	case Ward, Centroid, Median:
		return n <= max(fewItems, min(manyItems, 32*features))
	default:
		return true
	}
}
