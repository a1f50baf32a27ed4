package choose

import (
	"cmp"
	"context"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/method/consensus"
)

// Parts is the pieces of work that a decision rests on. They are most of it, and
// none needs another, so they are plain data that other machines can make.
type Parts struct {
	Partitions     *Partitions
	Trees          [len(scales)]ScaleTree
	Clusterability *Clusterability
	// Selection is made from the others, and is none of the PartCount.
	Selection *Selection
}

// PartCount is the number of parts. The first is the Partitions.
const PartCount = len(scales) + 2

// Make adds the i-th part, unless it is there or the options may do without it. The
// problem has points and no gaps, and its K is the clusters asked for, or 0.
func (parts *Parts) Make(ctx context.Context, p consensus.Problem, o Options, i int) (err error) {
	switch i {
	case 0:
		if parts.Partitions == nil && o.nestsLevels(p.K) {
			parts.Partitions, err = newPartitions(ctx, p)
		}
	case PartCount - 1:
		if parts.Clusterability == nil && o.Nulls > 0 {
			parts.Clusterability, err = newClusterability(ctx, p, o.Nulls)
		}
	default:
		err = parts.makeTree(ctx, p, o, i-1)
	}
	return err
}

// Add takes over the parts that another has made.
func (parts *Parts) Add(other Parts) {
	parts.Partitions = cmp.Or(other.Partitions, parts.Partitions)
	parts.Selection = cmp.Or(other.Selection, parts.Selection)
	parts.Clusterability = cmp.Or(other.Clusterability, parts.Clusterability)
	for i, tree := range other.Trees {
		if tree.Of != nil {
			parts.Trees[i] = tree
		}
	}
}

// makeTree makes the i-th tree. A consensus method needs one of all its runs, and only to choose k or to test.
func (parts *Parts) makeTree(ctx context.Context, p consensus.Problem, o Options, i int) (err error) {
	switch tree := &parts.Trees[i]; {
	case tree.Of != nil:
	case IsOwn(o.Method) && scales[i] == coarse: // its rows are the longest, and it seldom wins on many items
		*tree, err = newScaleTree(ctx, p, roughLeaves(p), coarse, Auto)
	case IsOwn(o.Method):
		*tree, err = newScaleTree(ctx, p, o.Leaves, scales[i], Auto)
	case i == 0 && (p.K == 0 || o.Nulls > 0):
		*tree, err = newScaleTree(ctx, p, roughLeaves(p), whole, Valley)
	}
	return err
}

// nestsLevels reports whether other levels are wanted around a result, of which k clusters were asked for.
func (o Options) nestsLevels(k int) bool {
	return o.Levels && (o.Method == Auto || o.Method == Communities) && k != 1 && k <= maxLevelClusters
}

func (parts *Parts) complete(ctx context.Context, p consensus.Problem, o Options) error {
	return parallel.Try(ctx, PartCount, func(i int) error { return parts.Make(ctx, p, o, i) })
}

func (parts *Parts) scaleTrees() (made []ScaleTree) {
	for _, t := range parts.Trees {
		if t.Of != nil {
			made = append(made, t)
		}
	}
	return made
}
