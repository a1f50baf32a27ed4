// Package hierarchy builds, cuts and describes trees of nested clusters.
// Nothing in it recurses on a tree's depth.
package hierarchy

import "github.com/concord/concord/internal/core/memory"

// Merge joins two nodes. With n leaves, nodes 0 to n-1 are the leaves and
// merge i makes node n+i. Left is the lower of the two, until the leaves are reordered.
type Merge struct {
	Left, Right int
	Height      float64
	Size        int // leaves under the new node
}

// Tree is the n-1 merges that join n leaves, in SciPy's form.
type Tree []Merge

// Leaves returns the number of leaves.
func (t Tree) Leaves() int { return len(t) + 1 }

// Root returns the node that holds every leaf.
func (t Tree) Root() int { return 2 * len(t) }

// Size returns the number of leaves under a node.
func (t Tree) Size(node int) int {
	if node < t.Leaves() {
		return 1
	}
	return t[node-t.Leaves()].Size
}

// Height returns the height of a node, which is 0 for a leaf.
func (t Tree) Height(node int) float64 {
	if node < t.Leaves() {
		return 0
	}
	return t[node-t.Leaves()].Height
}

// sizes returns the Size of each node.
func (t Tree) sizes() []int32 {
	sizes := memory.Make[int32](t.Root() + 1)
	for node := range sizes {
		sizes[node] = int32(t.Size(node))
	}
	return sizes
}

// Starts returns, for each node, the place of its first leaf in Order.
func (t Tree) Starts() []int32 {
	starts := t.sizes() // each gives way to the node's start
	starts[t.Root()] = 0
	for i := len(t) - 1; i >= 0; i-- {
		start := starts[t.Leaves()+i]
		starts[t[i].Left], starts[t[i].Right] = start, start+starts[t[i].Left]
	}
	return starts
}

// Order returns the leaves from left to right.
func (t Tree) Order() []int32 {
	order := memory.Make[int32](t.Leaves())
	for leaf, place := range t.Starts()[:t.Leaves()] {
		order[place] = int32(leaf)
	}
	return order
}

// Cut undoes the last k-1 merges, for 1 ≤ k ≤ Leaves, and returns each leaf's
// cluster: exactly k of them, counted from 0 in the order of their first leaves.
func (t Tree) Cut(k int) []int32 {
	n := t.Leaves()
	tops := NewForest(2*n - k)
	for i := n - k - 1; i >= 0; i-- {
		tops[t[i].Left], tops[t[i].Right] = tops[n+i], tops[n+i]
	}
	labels, numbers, count := make([]int32, n), make([]int32, len(tops)), int32(0)
	for leaf, top := range tops[:n] {
		if numbers[top] == 0 {
			count++
			numbers[top] = count
		}
		labels[leaf] = numbers[top] - 1
	}
	return labels
}
