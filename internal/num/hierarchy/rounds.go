package hierarchy

import (
	"context"
	"slices"
)

// reciprocalRounds follows many nearest-neighbour chains at once, so that their
// searches share each pass over the clusters. Like one chain, it is right for
// reducible methods, where a nearest neighbour stays nearest until it merges.
// If searches find no neighbour, it ends with the merges that it could make.
func reciprocalRounds(ctx context.Context, c clusters, n int) ([]Edge, error) {
	r := &rounds{clusters: c, found: make([]neighbour, n), states: make([]searchState, n), followers: make([][]int32, n)}
	for i := range n {
		r.next = append(r.next, query{cluster: i})
	}
	var queries []query
	for len(r.next) > 0 && len(r.edges) < n-1 {
		queries, r.next = r.next, queries[:0]
		if err := c.search(ctx, queries, r.found); err != nil {
			return nil, err
		}
		before := len(r.edges)
		r.settle(queries)
		// The other stale clusters wait their turn, or a popular neighbour would renew them all each round.
		for most := len(r.next) + 2*(len(r.edges)-before); len(r.idle) > 0 && len(r.next) < max(1, most); r.idle = r.idle[1:] {
			r.want(r.idle[0])
		}
	}
	return r.edges, nil
}

type searchState uint8

const (
	wanted searchState = iota // it is in the next search
	fresh                     // its neighbour is known
	stale
	dead
)

type rounds struct {
	clusters
	edges     []Edge
	found     []neighbour
	states    []searchState
	followers [][]int32 // of each cluster: the fresh ones whose neighbour it is, and some that were
	next      []query
	idle      []int // clusters that have gone stale, oldest first
}

// settle makes the merges that a search has shown, and asks for the searches that chains wait on.
func (r *rounds) settle(queries []query) {
	for _, q := range queries {
		r.states[q.cluster] = fresh
		if partner := r.found[q.cluster].cluster; partner != noCluster {
			r.followers[partner] = append(r.followers[partner], int32(q.cluster))
		}
	}
	waiting := len(r.idle)
	for _, q := range queries {
		r.tryJoin(q.cluster)
		for _, follower := range r.followers[q.cluster] {
			r.tryJoin(int(follower))
		}
	}
	for _, q := range queries {
		if partner := r.found[q.cluster].cluster; r.states[q.cluster] == fresh && partner != noCluster {
			r.want(partner)
		}
	}
	for _, i := range r.idle[waiting:] {
		r.followers[i] = slices.DeleteFunc(r.followers[i], func(f int32) bool { return !r.follows(f, i) })
		if len(r.followers[i]) > 0 {
			r.want(i)
		}
	}
}

func (r *rounds) follows(follower int32, i int) bool {
	return r.states[follower] == fresh && r.found[follower].cluster == i
}

func (r *rounds) want(i int) {
	if r.states[i] == stale {
		r.states[i], r.next = wanted, append(r.next, query{cluster: i})
	}
}

// tryJoin merges a with its neighbour if that has none nearer.
func (r *rounds) tryJoin(a int) {
	b, d := r.found[a].cluster, r.found[a].distance
	if r.states[a] != fresh || b == noCluster || r.states[b] != fresh || r.found[b].distance < d {
		return
	}
	i, j := min(a, b), max(a, b)
	r.join(i, j, d)
	r.edges = append(r.edges, Edge{i, j, d})
	r.states[i], r.states[j] = dead, stale
	r.want(j)
	for _, merged := range [2]int{i, j} {
		for _, follower := range r.followers[merged] {
			if r.follows(follower, merged) {
				r.states[follower], r.idle = stale, append(r.idle, int(follower))
			}
		}
		r.followers[merged] = nil
	}
}
