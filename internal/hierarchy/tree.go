// Package hierarchy builds, cuts and describes trees of nested clusters.
package hierarchy

// Merge joins two nodes. With n leaves, nodes 0 to n-1 are the leaves and
// merge i makes node n+i. Left is the lower of the two.
type Merge struct {
	Left, Right int
	Height      float64
	Size        int // leaves under the new node
}

// Tree is the n-1 merges that join n leaves, in SciPy's form.
type Tree []Merge

// Leaves returns the number of leaves.
func (t Tree) Leaves() int { return len(t) + 1 }
