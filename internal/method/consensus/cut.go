package consensus

import (
	"cmp"

	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
)

// Aside is the label of an item that is in no cluster yet.
const Aside = -1

// Floor is the default size floor for k clusters of a total weight.
func Floor(total float64, k int) float64 { return 0.15 * total / float64(k) }

// Floor returns the problem's size floor.
func (p Problem) Floor() float64 { return cmp.Or(p.MinSize, Floor(matrix.Sum(p.Weights), p.K)) }

// Cut cuts a tree of the items at the size floor. The default floor spares small
// branches that stand apart.
func (p Problem) Cut(tree hierarchy.Tree) Partition {
	var exempt []bool
	if p.MinSize == 0 && p.Points.Rows > 0 {
		exempt = isolatedBranches(tree, p.Points, p.Weights, p.Floor())
	}
	return Partition{Labels: Cut(tree, p.Weights, p.K, p.Floor(), exempt), Tree: tree}
}

// Cut returns exactly k clusters, for k up to the leaves. Branches lighter than
// the floor are not clusters unless exempt holds for them or for a node inside;
// those that hang above the cut are set Aside. Exempt may be nil. The floor is
// halved until the tree has k branches that count.
func Cut(tree hierarchy.Tree, weights []float64, k int, floor float64, exempt []bool) []int32 {
	totals := nodeWeights(tree, weights)
	for ; ; floor /= 2 {
		if labels, ok := cutEligible(tree, k, eligibleNodes(tree, totals, floor, exempt)); ok {
			return labels
		}
	}
}

// Branches returns the most clusters that Cut finds without lowering the floor.
func Branches(tree hierarchy.Tree, weights []float64, floor float64, exempt []bool) int {
	eligible, branches := eligibleNodes(tree, nodeWeights(tree, weights), floor, exempt), 1
	for _, merge := range tree {
		if eligible[merge.Left] && eligible[merge.Right] {
			branches++
		}
	}
	return branches
}

// eligibleNodes marks the nodes that may be clusters.
func eligibleNodes(tree hierarchy.Tree, totals []float64, floor float64, exempt []bool) []bool {
	eligible := make([]bool, len(totals))
	for node, total := range totals {
		eligible[node] = total >= floor || (exempt != nil && exempt[node])
		if merge := node - tree.Leaves(); merge >= 0 && !eligible[node] {
			eligible[node] = eligible[tree[merge].Left] || eligible[tree[merge].Right]
		}
	}
	return eligible
}

// cutEligible undoes merges from the top until k branches that count are apart.
func cutEligible(tree hierarchy.Tree, k int, eligible []bool) (labels []int32, ok bool) {
	n := tree.Leaves()
	labels = make([]int32, len(eligible))
	clusters := int32(1)
	for i := len(tree) - 1; i >= 0; i-- {
		left, right, label := tree[i].Left, tree[i].Right, labels[n+i]
		labels[left], labels[right] = label, label
		switch {
		case int(clusters) == k || label == Aside:
		case eligible[left] && eligible[right]:
			labels[right] = clusters
			clusters++
		case eligible[left]:
			labels[right] = Aside
		case eligible[right]:
			labels[left] = Aside
		}
	}
	return labels[:n], int(clusters) == k
}

// nodeWeights returns the total weight under each node.
func nodeWeights(tree hierarchy.Tree, weights []float64) []float64 {
	totals := append(make([]float64, 0, tree.Root()+1), weights...)
	for _, merge := range tree {
		totals = append(totals, totals[merge.Left]+totals[merge.Right])
	}
	return totals
}
