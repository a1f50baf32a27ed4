package choose

import (
	"cmp"
	"context"
	"slices"

	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/num/matrix"
)

// Level is a cut of the consensus tree, with the evidence for it.
type Level struct {
	K int
	// Of gives the cluster that each leaf of the tree lies in. In a Verdict, the leaves are the clusters of the finest level.
	Of []int32
	// Silhouette is the mean silhouette of the probes.
	Silhouette float64
	// Support is the cut's mean ARI with the quarter of the community partitions that are most like it.
	Support float64
	// Score is Silhouette · Support² · 2^(−Σ share²), over its clusters' shares of the items, or 0 if the level was not measured.
	Score float64
}

// findLevels nests other cuts around the result, whose votes are those of the given runs.
func (d *decision) findLevels(ctx context.Context, voters *consensus.Ensemble) error {
	if d.options.Levels && d.K > 1 {
		d.Levels, d.Finest = []Level{{K: d.K, Of: matrix.Count(d.K)}}, d.Labels
	}
	if !d.options.nestsLevels(d.Asked) || d.K > maxLevelClusters {
		return nil
	}
	if ok, err := d.partitioned(ctx); !ok {
		return err
	}
	tree, ranked, err := rankCuts(ctx, d.problem, d.parts.Partitions, d.scorer, d.Labels, d.K)
	if len(ranked) == 0 {
		return err
	}
	d.Levels = pickLevels(ranked, d.K)
	finest := d.Levels[len(d.Levels)-1]
	if finest.K > d.K {
		d.Finest = matrix.Pick(finest.Of, tree.leafOf)
		votes := consensus.NewVotes(voters.Members(), voters.Weights, d.Finest, finest.K)
		d.Finer = &model.Finer{Votes: votes, Within: within(d.Finest, d.Labels, finest.K)}
	}
	for i, level := range d.Levels {
		labels := d.Labels // the result's level has the result's labels
		if level.K != d.K {
			labels = matrix.Pick(level.Of, tree.leafOf)
		}
		d.Levels[i].Of = within(d.Finest, labels, finest.K)
	}
	return nil
}

// within returns the coarse cluster that each of k fine ones lies in, given the items' labels in both.
func within(fine, coarse []int32, k int) []int32 {
	clusters := make([]int32, k)
	for item, cluster := range fine {
		clusters[cluster] = coarse[item]
	}
	return clusters
}

// pickLevels takes the cut into k, the most compact of the much coarser ones, and then the best
// that differ enough from those taken. They come coarse to fine.
func pickLevels(ranked []Level, k int) (levels []Level) {
	if i := slices.IndexFunc(ranked, func(l Level) bool { return l.K == k }); i >= 0 {
		levels = append(levels, ranked[i])
	}
	// Communities never join groups that have no neighbours in common, so support overlooks a level of lineages.
	coarser := slices.DeleteFunc(slices.Clone(ranked), func(l Level) bool { return lineageRatio*float64(l.K) > float64(k) })
	if len(coarser) > 0 {
		levels = append(levels, slices.MaxFunc(coarser, func(a, b Level) int { return cmp.Compare(a.Silhouette, b.Silhouette) }))
	}
	for _, level := range ranked {
		alike := func(other Level) bool {
			return float64(max(level.K, other.K)) < levelRatio*float64(min(level.K, other.K))
		}
		if len(levels) < maxLevels && !slices.ContainsFunc(levels, alike) {
			levels = append(levels, level)
		}
	}
	slices.SortFunc(levels, func(a, b Level) int { return a.K - b.K })
	return levels
}
