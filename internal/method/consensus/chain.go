package consensus

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
)

// chain is average or single linkage by nearest-neighbour chain, on sparse rows
// of similarities that are made only when the chain first reaches an item.
//
// A group is known by one of its items. Its row holds Σ wᵢ·wⱼ·s(i, j) over its
// items i and another group's items j or, for single linkage, the largest
// s(i, j). A row may still name groups that have since merged: it is brought up
// to date when next read, so a merge touches no other row.
type chain struct {
	rowBuilder
	neighbours neighbours
	groups     []group
	inverses   []float32 // of the groups' weights
	next       []int32   // the items of a group, as a ring
	spare      [][]link
}

type group struct {
	row    []link
	opened bool // it has a row
	items  int
	weight float32
	height float64
}

// linkSparse returns the merges of all groups that have some similarity, at
// heights 1 − similarity/whole.
func linkSparse(ctx context.Context, weights []float64, whole float64, single bool, of neighbours) ([]hierarchy.Edge, error) {
	c := newChain(weights, single, of)
	edges := make([]hierarchy.Edge, 0, len(weights)-1)
	var path []link // each group with its similarity to the one before
	for start := range c.groups {
		if !c.groups[start].opened {
			path = append(path, link{to: int32(start)})
		}
		for len(path) > 0 {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			top := path[len(path)-1]
			next := c.nearest(top.to)
			// Similarities rise strictly along the chain, so it ends in spite of
			// ties; the last test is for the two rounded copies of one sum.
			if next.value > top.value && !slices.ContainsFunc(path, func(l link) bool { return l.to == next.to }) {
				path = append(path, next)
				continue
			}
			path = path[:len(path)-1]
			if len(path) == 0 {
				break // a part that nothing else touches
			}
			edge := c.merge(path[len(path)-1].to, top.to, 1-float64(top.value)/whole)
			edges = append(edges, edge)
			path = path[:len(path)-1]
			if len(path) == 0 {
				path = append(path, link{to: int32(edge.A)}) // its row is warm
			}
		}
	}
	return edges, nil
}

func newChain(weights []float64, single bool, of neighbours) *chain {
	n := len(weights)
	c := &chain{neighbours: of, groups: make([]group, n), inverses: make([]float32, n), next: matrix.Count(n)}
	c.rowBuilder = rowBuilder{single: single, owners: matrix.Count(n), weights: make([]float32, n), totals: make([]float32, n), touched: make([]int32, n+1)}
	mean := matrix.Sum(weights) / float64(n)
	for i, weight := range weights {
		c.weights[i] = max(float32(weight/mean), 1e-15)
		if single {
			c.weights[i] = 1
		}
		c.inverses[i] = 1 / c.weights[i]
		c.groups[i] = group{items: 1, weight: c.weights[i]}
	}
	return c
}

// nearest brings a group's row up to date and returns the most similar group.
func (c *chain) nearest(at int32) (best link) {
	g, scale := &c.groups[at], float32(1)
	if g.opened {
		c.addLinks(g.row)
	} else {
		c.neighbours(&c.rowBuilder, int(at))
		g.opened, scale = true, g.weight
		if last := len(c.spare) - 1; last >= 0 {
			g.row, c.spare = c.spare[last], c.spare[:last]
		}
	}
	c.inverses[at] = 0 // it is not its own neighbour
	g.row, best = c.finish(g.row, scale, c.inverses)
	c.inverses[at], best.value = 1/g.weight, best.value/g.weight
	return best
}

// merge joins two groups under the name of the larger, which is the edge's A.
func (c *chain) merge(into, from int32, height float64) hierarchy.Edge {
	if c.groups[into].items < c.groups[from].items {
		into, from = from, into
	}
	for item := from; c.owners[item] == from; item = c.next[item] {
		c.owners[item] = into
	}
	c.next[into], c.next[from] = c.next[from], c.next[into]
	a, b := &c.groups[into], &c.groups[from]
	if !c.single {
		a.weight += b.weight
	}
	a.items += b.items
	a.height = max(a.height, b.height, height)
	c.inverses[into] = 1 / a.weight
	if cap(b.row) > cap(a.row) {
		a.row, b.row = b.row, a.row
	}
	a.row = append(a.row, b.row...)
	c.spare = append(c.spare, b.row)
	b.row = nil
	return hierarchy.Edge{A: int(into), B: int(from), Height: a.height}
}
