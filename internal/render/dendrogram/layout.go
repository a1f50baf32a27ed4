// Package dendrogram lays a tree out and draws it.
package dendrogram

import "github.com/concord/concord/internal/num/hierarchy"

// Layout is the top of a tree, in the tree's own units: tip i lies at place i.
type Layout struct {
	Tips    []Branch // in leaf order
	Joins   []Join   // each after those under it
	Tallest float64
}

// Branch is a node. A tip of more than one leaf stands for a branch that is not shown.
type Branch struct {
	Node    int
	Size    int // leaves
	Place   float64
	Height  float64
	Cluster int32 // that all its leaves share, or 0
}

// Join is a merge, midway between its two branches.
type Join struct {
	Branch
	Left, Right Branch
}

// Lay shows the last merges of a tree, so that at most the given number of tips
// remain. clusters, which may be nil, has a number from 1 for each leaf.
func Lay(tree hierarchy.Tree, tips int, clusters []int32) Layout {
	n := tree.Leaves()
	branches := make([]Branch, tree.Root()+1)
	for node := range branches {
		b := Branch{Node: node, Size: tree.Size(node), Height: tree.Height(node)}
		if node < len(clusters) {
			b.Cluster = clusters[node]
		} else if node >= n && branches[tree[node-n].Left].Cluster == branches[tree[node-n].Right].Cluster {
			b.Cluster = branches[tree[node-n].Left].Cluster
		}
		branches[node] = b
	}
	var l Layout
	hidden := max(0, n-tips) // merges
	for stack := []int{tree.Root()}; len(stack) > 0; {
		node := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if l.Tallest = max(l.Tallest, tree.Height(node)); node >= n+hidden {
			stack = append(stack, tree[node-n].Right, tree[node-n].Left)
			continue
		}
		branches[node].Place = float64(len(l.Tips))
		l.Tips = append(l.Tips, branches[node])
	}
	for i := hidden; i < len(tree); i++ {
		left, right := branches[tree[i].Left], branches[tree[i].Right]
		branches[n+i].Place = (left.Place + right.Place) / 2
		l.Joins = append(l.Joins, Join{branches[n+i], left, right})
	}
	return l
}
