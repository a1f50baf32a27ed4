package hierarchy

import (
	"cmp"
	"context"
	"math"

	"github.com/concord/concord/internal/fault"
	"github.com/concord/concord/internal/kernel"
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

// nobody is the neighbour, at +Inf, of a cluster that has none.
const nobody = -1

var errOverflow = fault.Invalidf("the distances between clusters overflow")

// closestFirst merges the closest pair again and again, for any method. Each
// cluster remembers the result of its last search, which is a lower bound for the
// pairs that it answers for: a leaf for those with later leaves, a merged cluster
// for those with every older one. So only the lowest bound is ever checked.
// Up to batch stale bounds are renewed at a time.
func closestFirst(ctx context.Context, c clusters, n, batch int) ([]Edge, error) {
	edges, found, bounds := make([]Edge, 0, n), make([]neighbour, n), make([]float64, n)
	searched, changed := make([]int, n), make([]int, n) // when, counted in merges
	queries := make([]query, n)
	for i := range queries {
		queries[i] = query{i, true}
	}
	renew := func(i int) bool {
		isStale := !math.IsInf(bounds[i], 1) && changed[found[i].cluster] > searched[i]
		if isStale {
			queries, bounds[i] = append(queries, query{i, changed[i] == 0}), math.Inf(1)
		}
		return isStale
	}
	for cursor := 0; len(edges) < n-1; {
		if err := cmp.Or(c.search(ctx, queries, found), ctx.Err()); err != nil {
			return nil, err
		}
		for _, q := range queries {
			bounds[q.cluster], searched[q.cluster] = found[q.cluster].distance, len(edges)
		}
		for queries = queries[:0]; len(queries) < batch; {
			first := kernel.ArgMin(bounds)
			if first >= 0 && renew(first) {
				continue
			}
			if len(queries) > 0 {
				break
			}
			if first < 0 {
				return nil, errOverflow
			}
			i, j := min(first, found[first].cluster), max(first, found[first].cluster)
			edges = append(edges, Edge{i, j, bounds[first]})
			c.join(i, j, bounds[first])
			changed[i], changed[j], bounds[i], bounds[j] = len(edges), len(edges), math.Inf(1), math.Inf(1)
			queries = append(queries, query{j, false})
		}
		for tries := 0; len(queries) < batch && tries < 64; tries++ { // the rest of a batch is free
			cursor = (cursor + 1) % n
			renew(cursor)
		}
	}
	return edges, nil
}
