package hierarchy

import (
	"cmp"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/memory"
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
	sortEdges(edges, nil)
	return fromOrderedEdges(edges)
}

// sortEdges is a stable sort by height. Long lists go by radix, ten times faster, through spare.
func sortEdges(edges, spare []Edge) {
	const digitBits, digits = 11, 6
	if len(edges) < 1<<digitBits/4 {
		slices.SortStableFunc(edges, func(a, b Edge) int { return cmp.Compare(a.Height, b.Height) })
		return
	}
	from, to := edges, memory.Resize(spare, len(edges))
	for shift := 0; shift < digits*digitBits; shift += digitBits { // an even number of passes
		digit := func(e Edge) uint64 {
			bits := math.Float64bits(e.Height + 0) // never −0
			return (bits ^ (uint64(int64(bits)>>63) | 1<<63)) >> shift % (1 << digitBits)
		}
		var places [1<<digitBits + 1]int
		for _, e := range from {
			places[digit(e)+1]++
		}
		for d := range 1 << digitBits {
			places[d+1] += places[d]
		}
		for _, e := range from {
			to[places[digit(e)]] = e
			places[digit(e)]++
		}
		from, to = to, from
	}
}

func fromOrderedEdges(edges []Edge) Tree {
	n := len(edges) + 1
	tree, sets := make(Tree, len(edges)), NewForest(2*n-1)
	for i, e := range edges {
		a, b := sets.Root(e.A), sets.Root(e.B)
		sets[a], sets[b] = int32(n+i), int32(n+i)
		tree[i] = Merge{Left: min(a, b), Right: max(a, b), Height: e.Height, Size: tree.Size(a) + tree.Size(b)}
	}
	return tree
}

// Forest is a union-find structure: the parent of each node, where a root is its own.
type Forest []int32

// NewForest returns n sets of one node.
func NewForest(n int) Forest { return make(Forest, n).reset() }

func (f Forest) reset() Forest {
	for i := range f {
		f[i] = int32(i)
	}
	return f
}

// Root returns the root of a node's set, and halves the path to it.
func (f Forest) Root(i int) int {
	for int(f[i]) != i {
		f[i] = f[f[i]]
		i = int(f[i])
	}
	return i
}
