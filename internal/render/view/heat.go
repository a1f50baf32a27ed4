package view

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// heatMap orders items by a tree that keeps each cluster whole, and returns them
// with their consensus in that order.
func (c Clustering) heatMap(ctx context.Context, v *concordv1.View, items []int32) ([]int32, matrix.Dense[float32], error) {
	const apart = 2 // added to distances between clusters, so that they merge last
	n := len(items)
	v.HeatMap = &concordv1.HeatMap{Tree: &concordv1.Merges{}, Consensus: make([]byte, n*n)}
	consensus, err := c.Consensus(ctx, items)
	if err != nil {
		return nil, consensus, err
	}
	distances := distance.NewMatrix[float64](n)
	for a := range n - 1 {
		row := distances.After(a)
		for b := a + 1; b < n; b++ {
			if row[b-a-1] = 1 - float64(consensus.Row(a)[b]); c.Clusters[items[a]] != c.Clusters[items[b]] {
				row[b-a-1] += apart
			}
		}
	}
	tree, err := hierarchy.Link(ctx, distances, hierarchy.Average, nil)
	if err != nil {
		return nil, consensus, err
	}
	order := c.leafOrder(tree, items)
	ordered, shown, places := make([]int32, n), matrix.New[float32](n, n), make([]int32, 2*n-1)
	for node := range places {
		places[node] = int32(node)
	}
	for a, leaf := range order {
		ordered[a], places[leaf] = items[leaf], int32(a)
		for b, other := range order {
			shown.Row(a)[b] = consensus.Row(int(leaf))[other]
			v.HeatMap.Consensus[a*n+b] = uint8(255*shown.Row(a)[b] + 0.5)
		}
	}
	merges := v.GetHeatMap().GetTree()
	for _, merge := range tree {
		if merge.Height > (1+apart)/2.0 {
			merge.Height -= apart
		}
		merges.Left, merges.Right = append(merges.Left, places[merge.Left]), append(merges.Right, places[merge.Right])
		merges.Heights, merges.Sizes = append(merges.Heights, merge.Height), append(merges.Sizes, int32(merge.Size))
	}
	return ordered, shown, nil
}

// leafOrder puts first, at each merge, the branch that holds the lower cluster number.
func (c Clustering) leafOrder(tree hierarchy.Tree, items []int32) []int32 {
	leaves := make([][]int32, len(items))
	for leaf := range leaves {
		leaves[leaf] = []int32{int32(leaf)}
	}
	for _, merge := range tree {
		a, b := leaves[merge.Left], leaves[merge.Right]
		if c.Clusters[items[b[0]]] < c.Clusters[items[a[0]]] {
			a, b = b, a
		}
		leaves = append(leaves, slices.Concat(a, b))
	}
	return leaves[len(leaves)-1]
}
