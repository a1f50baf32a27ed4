package choose

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/method/consensus"
)

// byCommunities returns the clusters that the Partitions make, or nil if the K clusters of the runs' candidate stand.
func (d *decision) byCommunities(ctx context.Context, candidate []int32) ([]int32, error) {
	if !d.communitiesMayWin() {
		return nil, nil
	}
	if ok, err := d.partitioned(ctx); !ok {
		return nil, err
	}
	if d.Asked > 0 {
		labels, err := cutAt(ctx, d.problem, d.parts.Partitions, d.K)
		if labels == nil || d.options.Method == Auto && d.scorer.fit(labels, d.K) <= d.scorer.fit(candidate, d.K) {
			return nil, err
		}
		return labels, nil
	}
	if d.Counts[0].Score >= firmScore {
		d.Borders = d.K
	} else {
		d.Borders, candidate = 1, make([]int32, len(candidate))
	}
	tree, ranked, err := rankCuts(ctx, d.problem, d.parts.Partitions, d.scorer, candidate, d.Borders)
	if d.options.KeepValleys {
		ranked = slices.DeleteFunc(ranked, func(level Level) bool { return level.K < d.Borders })
	}
	if len(ranked) == 0 {
		return nil, err
	}
	d.Counts, d.ByCuts = nil, true
	for _, level := range ranked {
		d.Counts = append(d.Counts, Count{level.K, level.Score})
	}
	if ranked[0].K == d.Borders && d.options.Method == Auto { // that cut is the candidate
		return nil, nil
	}
	return tree.labels(ranked[0].K), nil
}

// communitiesMayWin reports whether the valleys leave the result open.
func (d *decision) communitiesMayWin() bool {
	switch method := d.options.Method; {
	case d.Asked == 1 || d.K > maxLevelClusters || d.Asked == 0 && d.structureless():
		return false
	case method == Communities:
		return true
	case method != Auto: // it takes only their number, and only where there is structure but no valley
		return d.Asked == 0 && d.Valleys == 1 && d.Structure != nil
	case d.Valleys > 1 && d.thin():
		return false
	case d.Asked == 0:
		return true
	default:
		// The valleys may give just the clusters asked for. Where they give more, the runs know how
		// to join them better than communities that have seen only a sample.
		borneOut := d.K == d.Valleys || d.K < d.Valleys && d.problem.Items() > SampledItems
		return !borneOut && !lowDimensional(d.problem)
	}
}

// thin reports whether any border between clusters would show as a valley, as in rings and
// chains. Communities would cut such shapes into arcs.
func (d *decision) thin() bool {
	trees, share := d.parts.scaleTrees(), 0.0
	for _, t := range trees {
		share += t.Valleys.Thin / float64(len(trees))
	}
	return lowDimensional(d.problem) || share > thinShare
}

// partitioned makes the Partitions and their scorer if they are missing, and reports whether there are any.
func (d *decision) partitioned(ctx context.Context) (_ bool, err error) {
	if d.parts.Partitions == nil {
		if d.parts.Partitions, err = newPartitions(ctx, d.problem); err != nil {
			return false, err
		}
	}
	if len(d.parts.Partitions.All) == 0 {
		return false, nil
	}
	if d.scorer == nil {
		d.scorer = newScorer(d.parts.Partitions)
	}
	return true, nil
}

// cutAt returns k clusters from the partitions that have about as many, or nil if they tell too few apart.
func cutAt(ctx context.Context, p consensus.Problem, all *Partitions, k int) ([]int32, error) {
	t, err := newConsensusTree(ctx, p, all.near(k), make([]int32, p.Items()), k, k)
	if err != nil || t.leaves < k {
		return nil, err
	}
	return t.leafOf, nil
}

// rankCuts returns the tree that has the borders of k groups, and its cuts, best first. There may be none.
func rankCuts(ctx context.Context, p consensus.Problem, all *Partitions, j *scorer, groups []int32, k int) (consensusTree, []Level, error) {
	leaves := max(k, min(max(usualLeaves, 2*k), p.Items()/3))
	t, err := newConsensusTree(ctx, p, all, groups, k, leaves)
	if err != nil {
		return t, nil, err
	}
	ranked, err := j.rank(ctx, t, k)
	return t, ranked, err
}
