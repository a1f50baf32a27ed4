package consensus

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/hierarchy"
)

// chain is average or single linkage by nearest-neighbour chain, on sparse rows
// of similarities that are made only when the chain first reaches an item.
//
// A group is known by one of its items. Its row holds Σ wᵢ·wⱼ·s(i, j) over its
// items i and another group's items j or, for single linkage, the largest
// s(i, j). A row may still name groups that have since merged: it is brought up
// to date when next read, so a merge touches no other row.
type chain struct {
	neighbours neighbours
	single     bool
	items      []float32 // each item's weight, as a share of the mean
	groups     []group
	rows       [][]link // by group; nil until made
	spare      [][]link
}

type group struct {
	parent int32
	place  int32 // in the row being brought up to date
	weight float32
	height float64 // in float32, faint similarities would all tie at 1
}

// step is a group on the chain, and its similarity to the one before.
type step struct {
	group      int32
	similarity float32
}

// linkSparse returns the merges of all groups that have some similarity, at
// heights 1 − similarity/whole.
func linkSparse(ctx context.Context, weights []float64, whole float64, single bool, of neighbours) ([]hierarchy.Edge, error) {
	n := len(weights)
	c := &chain{neighbours: of, single: single, items: make([]float32, n), groups: make([]group, n), rows: make([][]link, n)}
	mean := sum(weights) / float64(n)
	for i, weight := range weights {
		if c.items[i] = max(float32(weight/mean), 1e-15); single {
			c.items[i] = 1
		}
		c.groups[i] = group{parent: int32(i), weight: c.items[i]}
	}
	edges := make([]hierarchy.Edge, 0, n-1)
	var path []step
	for start := range int32(n) {
		if c.rows[start] == nil && c.groups[start].parent == start {
			path = append(path, step{group: start})
		}
		for len(path) > 0 {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			top := path[len(path)-1]
			next := c.nearest(top.group)
			// Similarities rise strictly along the chain, so it ends in spite of
			// ties; the last test is for the two rounded copies of one sum.
			if next.similarity > top.similarity && !slices.ContainsFunc(path, func(s step) bool { return s.group == next.group }) {
				path = append(path, next)
				continue
			}
			if path = path[:len(path)-1]; len(path) == 0 {
				break // a part that nothing else touches
			}
			edges = append(edges, c.merge(path[len(path)-1].group, top, whole))
			if len(path) > 1 { // else go on from the new group, whose row is warm
				path = path[:len(path)-1]
			}
		}
	}
	return edges, nil
}

// nearest brings a group's row up to date and returns the most similar group.
func (c *chain) nearest(g int32) step {
	row, groups := c.row(g), c.groups
	n := int32(0)
	for _, l := range row {
		to := groups[l.to].parent
		if groups[to].parent != to {
			to = c.root(l.to)
		}
		switch place := groups[to].place; {
		case place >= n || row[place].to != to:
			row[n], groups[to].place = link{to, l.value}, n
			n++
		case c.single:
			row[place].value = max(row[place].value, l.value)
		default:
			row[place].value += l.value
		}
	}
	c.rows[g] = row[:n]
	best := step{group: -1}
	for _, l := range row[:n] {
		if similarity := l.value / groups[l.to].weight; similarity > best.similarity && l.to != g {
			best = step{l.to, similarity}
		}
	}
	best.similarity /= groups[g].weight
	return best
}

func (c *chain) row(g int32) []link {
	if c.rows[g] != nil {
		return c.rows[g]
	}
	row := []link{}
	if last := len(c.spare) - 1; last >= 0 {
		row, c.spare = c.spare[last][:0], c.spare[:last]
	}
	row = c.neighbours(row, int(g))
	for n := range row {
		row[n].value *= c.items[g] * c.items[row[n].to]
	}
	return row
}

func (c *chain) root(g int32) int32 {
	root := g
	for c.groups[root].parent != root {
		root = c.groups[root].parent
	}
	for c.groups[g].parent != root {
		g, c.groups[g].parent = c.groups[g].parent, root
	}
	return root
}

// merge puts a group into the one before it on the chain.
func (c *chain) merge(into int32, from step, whole float64) hierarchy.Edge {
	a, b := &c.groups[into], &c.groups[from.group]
	b.parent = into
	if !c.single {
		a.weight += b.weight
	}
	a.height = max(a.height, b.height, 1-float64(from.similarity)/whole)
	kept, freed := c.rows[into], c.rows[from.group]
	if cap(freed) > cap(kept) {
		kept, freed = freed, kept
	}
	c.rows[into], c.rows[from.group], c.spare = append(kept, freed...), nil, append(c.spare, freed)
	return hierarchy.Edge{A: int(into), B: int(from.group), Height: a.height}
}
