package choose

import (
	"context"

	"github.com/concord/concord/internal/consensus"
	"github.com/concord/concord/internal/hierarchy"
	"github.com/concord/concord/internal/parallel"
)

// Scales is the number of outlines that a survey chooses from.
const Scales = len(scales)

// Outline is what the runs of one scale show. Making the outlines is most of a
// decision's work, and none needs another, so they are plain data that can travel.
type Outline struct {
	Scale   Scale
	Leaves  int     // the most groups that it could start from
	Of      []int32 // each item's group
	Exact   bool
	Tree    hierarchy.Tree // of the groups, by average linkage
	Terrain *Terrain       // nil where only Average is wanted, and only its pieces for Mixture
}

// NewOutline makes the i-th outline of a problem with points and without gaps. Its K is
// the most clusters that will be asked for, or 0. The tree starts from at most the given leaves.
func NewOutline(ctx context.Context, p consensus.Problem, leaves, i int) (Outline, error) {
	if scales[i] == coarse { // its rows are the longest, and it seldom wins on many items
		leaves = rough(p)
	}
	return outlineFor(ctx, p, leaves, scales[i], Auto)
}

// rough returns enough groups for a tree that only informs a choice.
func rough(p consensus.Problem) int { return max(4000, 8*p.K) }

// outlineFor makes as much of an outline as a method needs.
func outlineFor(ctx context.Context, p consensus.Problem, leaves int, at Scale, method string) (o Outline, err error) {
	own := p
	own.Ensemble = p.Select(runsAt(p.Ensemble, at))
	groups := own.Groups(leaves)
	o = Outline{Scale: at, Leaves: leaves, Of: groups.Of, Exact: groups.Exact}
	grouped := own.On(groups)
	if o.Tree, err = consensus.Link(ctx, grouped.Ensemble, grouped.Points, hierarchy.Average); err != nil || method == Average {
		return o, err
	}
	if n := p.Items(); n >= 4 && n <= fewPoints {
		if o.Terrain, err = gapTerrain(ctx, p); o.Terrain != nil || err != nil {
			return o, err
		}
	}
	tree := o.itemTree()
	if o.Terrain = newTerrain(p, tree, groups.Items()); method == Mixture {
		return o, nil
	}
	// The next coarser runs link what this scale leaves unconnected.
	own.Ensemble = p.Select(runsAt(p.Ensemble, Scale{max(0, at.Low-1), at.High}))
	return o, o.Terrain.link(ctx, own, tree)
}

func (o Outline) itemTree() hierarchy.Tree {
	return consensus.SpreadTree(consensus.Edges(o.Tree), o.Of)
}

// outlines makes all of a problem's outlines.
func outlines(ctx context.Context, p consensus.Problem, leaves int) ([]Outline, error) {
	all := make([]Outline, Scales)
	return all, parallel.Try(ctx, Scales, func(i int) (err error) {
		all[i], err = NewOutline(ctx, p, leaves, i)
		return err
	})
}
