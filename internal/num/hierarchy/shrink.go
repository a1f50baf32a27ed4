package hierarchy

import (
	"context"

	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/matrix"
)

// shrinks reports whether groups can stand for the method's clusters.
func (m *Method) shrinks() bool { return m == Complete || m == Average || m == Weighted || m == Ward }

// shrinkAndLink avoids the columns of a large matrix, where every cell is a cache
// miss. Each stage reads the distances twice, row by row: to list nearby items, and,
// after every merge that those lists prove, to make the smaller matrix of the
// clusters (after Bruynooghe 1978). A chain links what is left.
func shrinkAndLink(ctx context.Context, source distance.Source, method *Method, weights []float64) ([]Edge, error) {
	var edges []Edge
	leaves := matrix.Count(source.Len()) // one under each item of source
	record := func(found []Edge) {
		for _, e := range found {
			edges = append(edges, Edge{int(leaves[e.A]), int(leaves[e.B]), e.Height})
		}
	}
	for source.Len() > 2*fewItems {
		near, err := findNearby(ctx, source, method, weights)
		if err != nil {
			return nil, err
		}
		g := newGroups(source, method, near, weights)
		found, err := reciprocalRounds(ctx, g, source.Len())
		if err != nil {
			return nil, err
		}
		if len(found) < source.Len()*3/10 { // the next matrix would be over half as large
			break
		}
		record(found)
		g.near = nil
		var kept []int32
		weights = nil
		for cluster, members := range g.members {
			if members != nil {
				kept, weights = append(kept, leaves[cluster]), append(weights, g.weights[cluster])
			}
		}
		if source, err = g.condense(ctx); err != nil {
			return nil, err
		}
		leaves = kept
	}
	found, err := matrixEdges(ctx, source, method, weights)
	record(found)
	return edges, err
}
