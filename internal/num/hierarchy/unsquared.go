package hierarchy

import (
	"context"
	"math"

	"github.com/concord/concord/internal/num/distance"
)

// unsquaredMethods apply the formula of a squared method to the distances as they are.
// R's hclust calls them ward.D, centroid and median (Murtagh and Legendre 2014).
var unsquaredMethods = []*Method{unsquared(Ward), unsquared(Centroid), unsquared(Median)}

func unsquared(m *Method) *Method {
	return &Method{Name: m.Name + ".D", Coefficients: m.Coefficients, reducible: m.reducible, ofRoots: m}
}

// Geometric reports whether the method has the formula of Ward's, the centroid or the median method.
// The heights of the others are means, or the least or greatest, of the distances given.
func (m *Method) Geometric() bool { return m.Squared || m.ofRoots != nil }

// linkRoots links the square roots of the distances by a method that squares them again.
func linkRoots[T distance.Float](ctx context.Context, d distance.Matrix[T], squared *Method, weights []float64) (Tree, error) {
	for i, cell := range d.Cells {
		d.Cells[i] = T(math.Sqrt(float64(cell)))
	}
	edges, err := linkEdges(ctx, d, squared, weights)
	if err != nil {
		return nil, err
	}
	return squared.tree(edges, false), nil
}
