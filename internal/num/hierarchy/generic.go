package hierarchy

import (
	"cmp"
	"context"
	"math"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/num/kernel"
)

// clusters is the state of an agglomeration. A cluster is known by its last item.
type clusters interface {
	// search sets found[q.cluster] to a nearest live cluster, for each query q.
	search(ctx context.Context, queries []query, found []neighbour) error
	// join merges i into j, for i < j.
	join(i, j int, between float64)
}

type query struct {
	cluster   int
	laterOnly bool // earlier clusters may be passed over
}

type neighbour struct {
	cluster  int
	distance float64
}

// noCluster is the neighbour, at +Inf, of a cluster that has none.
const noCluster = -1

var errOverflow = fault.Invalidf("the distances between clusters overflow")

// closestFirst repeatedly merges the closest pair, for any method, like the generic algorithm of Müllner (2011). Each
// cluster keeps the result of its last search as a lower bound: a leaf for its pairs with later leaves, and a merged
// cluster for those with every older one. So only the lowest bound is ever checked.
func closestFirst(ctx context.Context, c clusters, n int) ([]Edge, error) {
	edges, found, bounds := make([]Edge, 0, n), make([]neighbour, n), make([]float64, n)
	searched, changed := make([]int, n), make([]int, n) // when, counted in merges
	queries := make([]query, n)
	for i := range queries {
		queries[i] = query{i, true}
	}
	for len(edges) < n-1 {
		if err := cmp.Or(c.search(ctx, queries, found), ctx.Err()); err != nil {
			return nil, err
		}
		for _, q := range queries {
			bounds[q.cluster], searched[q.cluster] = found[q.cluster].distance, len(edges)
		}
		first := kernel.ArgMin(bounds)
		if first < 0 {
			return nil, errOverflow
		}
		partner := found[first].cluster
		if changed[partner] > searched[first] {
			queries = append(queries[:0], query{first, changed[first] == 0})
			continue
		}
		i, j := min(first, partner), max(first, partner)
		edges = append(edges, Edge{i, j, bounds[first]})
		c.join(i, j, bounds[first])
		changed[i], changed[j], bounds[i] = len(edges), len(edges), math.Inf(1)
		queries = append(queries[:0], query{j, false})
	}
	return edges, nil
}
