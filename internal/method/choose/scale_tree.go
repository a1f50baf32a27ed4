package choose

import (
	"context"

	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/hierarchy"
)

// ScaleTree is the trees that the runs of one scale give.
type ScaleTree struct {
	Scale   Scale
	Leaves  int     // the most groups that it could start from
	Of      []int32 // each item's group
	Exact   bool
	Tree    hierarchy.Tree // of the groups, by average linkage
	Valleys *ValleyTree    // nil where only Average is wanted, and only its pieces for Mixture
}

// roughLeaves returns enough groups for a tree that only informs a choice.
func roughLeaves(p consensus.Problem) int { return max(roughGroups, roughGroupsPerCluster*p.K) }

// newScaleTree makes as much of the trees as a method needs.
func newScaleTree(ctx context.Context, p consensus.Problem, leaves int, at Scale, method string) (t ScaleTree, err error) {
	own := p
	own.Ensemble = p.Select(runsAt(p.Ensemble, at))
	groups := own.Groups(leaves)
	t = ScaleTree{Scale: at, Leaves: leaves, Of: groups.Of, Exact: groups.Exact}
	grouped := own.On(groups)
	if t.Tree, err = consensus.Link(ctx, grouped.Ensemble, grouped.Points, hierarchy.Average); err != nil || method == Average {
		return t, err
	}
	if n := p.Items(); n >= 4 && n <= fewPoints {
		if t.Valleys, err = gapTree(ctx, p); t.Valleys != nil || err != nil {
			return t, err
		}
	}
	tree := t.itemTree()
	t.Valleys = newValleyTree(p, tree, groups.Items())
	if method == Mixture {
		return t, nil
	}
	// The next coarser runs link what this scale leaves unconnected.
	own.Ensemble = p.Select(runsAt(p.Ensemble, Scale{max(0, at.Low-1), at.High}))
	return t, t.Valleys.link(ctx, own, tree)
}

func (t ScaleTree) itemTree() hierarchy.Tree {
	return consensus.SpreadTree(consensus.Edges(t.Tree), t.Of)
}
