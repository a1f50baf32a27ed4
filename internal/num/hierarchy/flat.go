package hierarchy

import (
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/num/matrix"
)

// Heights returns the height of each merge.
func (t Tree) Heights() []float64 {
	heights := memory.Make[float64](len(t))
	for i, merge := range t {
		heights[i] = merge.Height
	}
	return heights
}

// Monotone takes a value for each merge, and returns the largest at or under each.
func (t Tree) Monotone(values []float64) []float64 {
	n, largest := t.Leaves(), append(memory.Make[float64](len(values))[:0], values...)
	if slices.IsSorted(values) { // as most heights are
		return largest
	}
	for i, merge := range t {
		for _, child := range [2]int{merge.Left, merge.Right} {
			if child >= n {
				largest[i] = max(largest[i], largest[child-n])
			}
		}
	}
	return largest
}

// CutAt makes a cluster of each largest branch whose monotone criterion is at most
// threshold. Clusters count from 1 as in SciPy: depth first, and at each merge
// branches before leaves.
func (t Tree) CutAt(criterion []float64, threshold float64) []int32 {
	n, count := t.Leaves(), int32(0)
	labels := memory.Make[int32](t.Root() + 1) // by node
	for stack := []int{t.Root()}; len(stack) > 0; {
		node := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if node < n || criterion[node-n] <= threshold {
			count++
			labels[node] = count
			continue
		}
		first, second := t[node-n].Left, t[node-n].Right
		if first < n && second >= n {
			first, second = second, first
		}
		stack = append(stack, second, first)
	}
	for i := len(t) - 1; i >= 0; i-- {
		if label := labels[n+i]; label > 0 {
			labels[t[i].Left], labels[t[i].Right] = label, label
		}
	}
	return labels[:n]
}

// CutAtMost is CutAt with the lowest threshold that gives no more than k ≥ 1 clusters.
func (t Tree) CutAtMost(criterion []float64, k int) []int32 {
	n := t.Leaves()
	if k < n {
		sorted := criterion
		if !slices.IsSorted(sorted) {
			sorted = slices.Sorted(slices.Values(criterion))
		}
		return t.CutAt(criterion, sorted[n-k-1])
	}
	return matrix.Count(n + 1)[1:]
}

// Leader is the node whose leaves are exactly one cluster.
type Leader struct {
	Node    int
	Cluster int32
}

// Leaders returns the leader of each cluster, by node. It refuses labels that are no cut of t.
func (t Tree) Leaders(labels []int32) ([]Leader, error) {
	sizes := map[int32]int{}
	for _, label := range labels {
		sizes[label]++
	}
	n, leaders := t.Leaves(), make([]Leader, 0, len(sizes))
	whole := make([]bool, t.Root()+1) // whether a node is one or more whole clusters
	leaves := make([]int, t.Root()+1) // a leaf under each node
	for node := range whole {
		leaves[node] = node
		if node >= n {
			left, right := t[node-n].Left, t[node-n].Right
			whole[node], leaves[node] = whole[left] && whole[right], leaves[left]
			if whole[node] {
				continue
			}
			if whole[left] || whole[right] || labels[leaves[left]] != labels[leaves[right]] {
				if whole[left] {
					left = right
				}
				return nil, fault.Invalidf("the labels are no cut of the tree: the cluster of item %d is not one branch", leaves[left]+1)
			}
		}
		if label := labels[leaves[node]]; t.Size(node) == sizes[label] {
			whole[node], leaders = true, append(leaders, Leader{node, label})
		}
	}
	return leaders, nil
}
