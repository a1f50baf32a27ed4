package choose

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
)

// consensusTree is the top of the average-linkage tree of the Partitions. Its cuts are strictly nested.
type consensusTree struct {
	leafOf []int32 // by item
	leaves int
	// cut returns the cluster of each leaf, for k up to the leaves.
	cut func(k int) []int32
}

// labels returns the cluster of each item in the cut into k.
func (t consensusTree) labels(k int) []int32 { return matrix.Pick(t.cut(k), t.leafOf) }

// newConsensusTree links the items by the share of the partitions that part them, but joins items of different
// groups last. The tree has at most the given leaves, and at least the needed if it can.
func newConsensusTree(ctx context.Context, p consensus.Problem, all *Partitions, groups []int32, needed, most int) (consensusTree, error) {
	sizes, floor := p.Weights, p.MinSize
	if floor == 0 {
		sizes = make([]float64, p.Items())
		for _, item := range observations(p) {
			sizes[item]++
		}
		floor = matrix.Sum(sizes) * max(smallestShare, 2/float64(p.Items()))
	}
	units, unitOf, groupOf := unitsOf(all, groups, sizes)
	distances, err := consensus.NewCoassociation(units).Distances(ctx)
	if err != nil {
		return consensusTree{}, err
	}
	const apart = 2 // more than any share
	for a, own := range groupOf {
		row := distances.After(a)
		for i, other := range groupOf[a+1:] {
			if other != own {
				row[i] += apart
			}
		}
	}
	tree, err := hierarchy.Link(ctx, distances, hierarchy.Average, units.Weights)
	if err != nil {
		return consensusTree{}, err
	}

	exempt := make([]bool, tree.Root()+1)
	for _, merge := range tree {
		if merge.Height > apart-0.5 {
			exempt[merge.Left], exempt[merge.Right] = true, true
		}
	}
	for needed = min(needed, tree.Leaves()); consensus.Branches(tree, units.Weights, floor, exempt) < needed; {
		floor /= 2
	}
	leaves := min(most, consensus.Branches(tree, units.Weights, floor, exempt))
	leafOf := consensus.Cut(tree, units.Weights, leaves, floor, exempt)
	firsts := make([]int32, leaves)
	for unit, leaf := range slices.Backward(leafOf) {
		if leaf != consensus.Aside {
			firsts[leaf] = int32(unit)
		}
	}
	// A branch under the floor joins the leaf that the partitions vote for.
	ballot, offsets := consensus.NewVotes(units.Members(), units.Weights, leafOf, leaves).Ballot(), units.Offsets()
	for unit, leaf := range leafOf {
		if leaf == consensus.Aside {
			ballot.Count(units.Labels.Row(unit), offsets)
			leafOf[unit] = ballot.WinnerAmong(func(leaf int32) bool { return groupOf[firsts[leaf]] == groupOf[unit] })
		}
	}
	cut := func(k int) []int32 { return matrix.Pick(consensus.Cut(tree, units.Weights, k, floor, exempt), firsts) }
	return consensusTree{matrix.Pick(leafOf, unitOf), leaves, cut}, nil
}

// unitsOf joins the items that the partitions label about alike, and that lie in one group.
// It returns the units' ensemble, each item's unit, and each unit's group.
func unitsOf(all *Partitions, groups []int32, sizes []float64) (units *consensus.Ensemble, unitOf, groupOf []int32) {
	alike := all.ensemble().Group(treeGroups)
	units, unitOf = &consensus.Ensemble{Clusters: alike.Clusters}, make([]int32, len(groups))
	numbers := map[[2]int32]int32{}
	var sources []int32
	for item, label := range groups {
		source := alike.Of[all.Nearest[item]]
		unit, known := numbers[[2]int32{source, label}]
		if !known {
			unit = int32(len(sources))
			numbers[[2]int32{source, label}] = unit
			sources, groupOf, units.Weights = append(sources, source), append(groupOf, label), append(units.Weights, 0)
		}
		unitOf[item] = unit
		units.Weights[unit] += sizes[item]
	}
	units.Labels = alike.Labels.Select(sources)
	return units, unitOf, groupOf
}
