package view

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/layout"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// heatMaps gives each level the consensus of the same items, in an order of its own.
func (b *builder) heatMaps(ctx context.Context) error {
	ofResult, err := coassociation(ctx, b.Runs, b.heat)
	if err != nil {
		return err
	}
	for i, l := range b.levels {
		square := ofResult
		if i > 0 && l.Runs.Label != nil {
			if square, err = coassociation(ctx, l.Runs, b.heat); err != nil {
				return err
			}
		}
		order, heat, err := heatMap(ctx, square, matrix.Pick(l.Clusters, b.heat))
		if err != nil {
			return err
		}
		l.heat = matrix.Pick(b.heat, order)
		heat.Items, heat.Places = b.named(l, l.heat), placesIn(b.shown, l.heat)
		l.view.HeatMap = heat
	}
	return nil
}

// coassociation returns, for each pair of some items, the share of runs that put them together.
func coassociation(ctx context.Context, runs layout.Runs, items []int32) (matrix.Dense[float32], error) {
	square := matrix.New[float32](len(items), len(items))
	e, err := runs.Ensemble(ctx, items, matrix.Count(len(runs.Clusters)))
	if err != nil {
		return square, err
	}
	c := consensus.NewCoassociation(e)
	for i := range square.Rows {
		c.Row(square.Row(i), i)
	}
	return square, nil
}

// heatMap orders items by a tree that keeps each of their clusters whole.
func heatMap(ctx context.Context, square matrix.Dense[float32], clusters []int32) (order []int32, heat *concordv1.HeatMap, err error) {
	const apart = 2 // added to distances between clusters, so that they merge last
	n := len(clusters)
	distances := distance.NewMatrix[float64](n)
	for a := range n - 1 {
		row := distances.After(a)
		for b := a + 1; b < n; b++ {
			row[b-a-1] = 1 - float64(square.Row(a)[b])
			if clusters[a] != clusters[b] {
				row[b-a-1] += apart
			}
		}
	}
	tree, err := hierarchy.Link(ctx, distances, hierarchy.Average, nil)
	if err != nil {
		return nil, nil, err
	}
	order, heat = leafOrder(tree, clusters), &concordv1.HeatMap{Tree: &concordv1.Merges{}, Consensus: make([]byte, n*n)}
	places := matrix.Count(2*n - 1)
	for a, leaf := range order {
		places[leaf] = int32(a)
		for b, other := range order {
			heat.Consensus[a*n+b] = uint8(float32(255*square.Row(int(leaf))[other]) + 0.5)
		}
	}
	merges := heat.GetTree()
	for _, merge := range tree {
		if merge.Height > (1+apart)/2.0 {
			merge.Height -= apart
		}
		merges.Left, merges.Right = append(merges.Left, places[merge.Left]), append(merges.Right, places[merge.Right])
		merges.Heights, merges.Sizes = append(merges.Heights, merge.Height), append(merges.Sizes, int32(merge.Size))
	}
	return order, heat, nil
}

// leafOrder puts first, at each merge, the branch that holds the lower cluster number.
func leafOrder(tree hierarchy.Tree, clusters []int32) []int32 {
	leaves := make([][]int32, len(clusters))
	for leaf := range leaves {
		leaves[leaf] = []int32{int32(leaf)}
	}
	for _, merge := range tree {
		a, b := leaves[merge.Left], leaves[merge.Right]
		if clusters[b[0]] < clusters[a[0]] {
			a, b = b, a
		}
		leaves = append(leaves, slices.Concat(a, b))
	}
	return leaves[len(leaves)-1]
}
