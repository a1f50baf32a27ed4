package hierarchy

import (
	"context"
	"math"

	"github.com/concord/concord/internal/fault"
	"github.com/concord/concord/internal/kernel"
)

// clusters is the state of an agglomeration. A cluster is known by its last item.
type clusters interface {
	// nearest returns the first of the live clusters that are nearest to i.
	nearest(i int, laterOnly bool) neighbour
	// join merges i into j, for i < j.
	join(i, j int, between float64)
}

type neighbour struct {
	cluster  int
	distance float64
}

// nobody is the neighbour, at +Inf, of a cluster that has none.
const nobody = -1

var errOverflow = fault.Invalidf("the distances between clusters overflow")

// closestFirst merges the closest pair again and again, for any method. Each
// cluster remembers the result of its last search, which is a lower bound for the
// pairs that it answers for: a leaf for those with later leaves, a merged cluster
// for those with every older one. So only the lowest bound is ever checked.
func closestFirst(ctx context.Context, c clusters, n int) ([]Edge, error) {
	edges := make([]Edge, 0, n)
	bounds, partners := make([]float64, n), make([]int, n)
	searched, changed := make([]int, n), make([]int, n) // when, counted in merges
	search := func(i int) {
		found := c.nearest(i, changed[i] == 0)
		partners[i], bounds[i], searched[i] = found.cluster, found.distance, len(edges)
	}
	for i := 0; i < n && ctx.Err() == nil; i++ {
		search(i)
	}
	for len(edges) < n-1 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		first := kernel.ArgMin(bounds)
		if first < 0 {
			return nil, errOverflow
		}
		if changed[partners[first]] > searched[first] {
			search(first)
			continue
		}
		i, j := min(first, partners[first]), max(first, partners[first])
		edges = append(edges, Edge{i, j, bounds[first]})
		c.join(i, j, bounds[first])
		changed[i], changed[j], bounds[i] = len(edges), len(edges), math.Inf(1)
		search(j)
	}
	return edges, nil
}
