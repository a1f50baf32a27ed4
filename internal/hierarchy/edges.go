package hierarchy

import (
	"cmp"
	"slices"
)

// Edge is a merge, known by any one leaf on each side.
type Edge struct {
	A, B   int
	Height float64
}

// FromEdges makes a tree of the n-1 merges of n leaves, found in any order: by a
// nearest-neighbour chain, or as a spanning tree. It sorts edges by height, and
// keeps the order of equal ones. No merge may be lower than one inside it.
func FromEdges(edges []Edge) Tree {
	sortEdges(edges)
	return fromOrderedEdges(edges)
}

func sortEdges(edges []Edge) {
	slices.SortStableFunc(edges, func(a, b Edge) int { return cmp.Compare(a.Height, b.Height) })
}

func fromOrderedEdges(edges []Edge) Tree {
	n := len(edges) + 1
	tree, sets := make(Tree, len(edges)), newForest(2*n-1)
	for i, e := range edges {
		a, b := sets.root(e.A), sets.root(e.B)
		sets[a], sets[b] = int32(n+i), int32(n+i)
		tree[i] = Merge{Left: min(a, b), Right: max(a, b), Height: e.Height, Size: tree.Size(a) + tree.Size(b)}
	}
	return tree
}

// forest is disjoint sets, as the parent of each node; a root is its own.
type forest []int32

func newForest(n int) forest {
	f := make(forest, n)
	for i := range f {
		f[i] = int32(i)
	}
	return f
}

func (f forest) root(i int) int {
	for int(f[i]) != i {
		f[i] = f[f[i]]
		i = int(f[i])
	}
	return i
}
