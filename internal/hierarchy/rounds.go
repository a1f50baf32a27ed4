package hierarchy

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/distance"
)

// reciprocalRounds follows many nearest-neighbour chains at once, so that their
// searches share each pass over the clusters. Like one chain, it is right for
// reducible methods, where a nearest neighbour stays nearest until it merges.
// If searches find nobody, it ends with the merges that it could make.
func reciprocalRounds(ctx context.Context, c clusters, n int) ([]Edge, error) {
	type state uint8
	const (
		wanted state = iota // a chain waits for its search
		stale
		fresh
		dead
	)
	edges, found := make([]Edge, 0, n), make([]neighbour, n)
	states, live := make([]state, n), make([]int, n)
	for i := range live {
		live[i] = i
	}
	var queries []query
	for merged := 0; len(live) > 1; {
		// Stale clusters wait their turn, or a popular neighbour would renew them all each round.
		spare := max(distance.TileRows/8, 2*merged)
		queries = queries[:0]
		for _, i := range live {
			if states[i] == wanted || states[i] == stale && spare > 0 {
				spare -= int(states[i] - wanted)
				queries, states[i] = append(queries, query{cluster: i}), fresh
			}
		}
		if len(queries) == 0 {
			break
		}
		if err := c.search(ctx, queries, found); err != nil {
			return nil, err
		}
		merged = 0
		for _, a := range live {
			if b, d := found[a].cluster, found[a].distance; states[a] == fresh && b != nobody && states[b] == fresh && found[b].distance >= d {
				i, j := min(a, b), max(a, b)
				c.join(i, j, d)
				edges = append(edges, Edge{i, j, d})
				states[i], states[j] = dead, wanted
				merged++
			}
		}
		live = slices.DeleteFunc(live, func(i int) bool { return states[i] == dead })
		for _, i := range live {
			if partner := found[i].cluster; states[i] == fresh && partner != nobody && (states[partner] == dead || states[partner] == wanted) {
				states[i] = stale
			}
		}
		for _, i := range live {
			if partner := found[i].cluster; states[i] == fresh && partner != nobody && states[partner] == stale {
				states[partner] = wanted
			}
		}
	}
	return edges, nil
}
