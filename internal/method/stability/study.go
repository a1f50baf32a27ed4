// Package stability is Monti's consensus clustering (Monti et al. 2003): it
// clusters many draws for each k of a range, and asks for which k pairs of items
// are most plainly together or apart, and whether more so than without clusters.
package stability

import (
	"context"
	"math/rand/v2"

	"github.com/concord/concord/internal/core/memory"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/method/base"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/resample"
	"github.com/concord/concord/internal/num/hierarchy"
)

// Study says how runs draw and cluster.
type Study struct {
	base.Algorithm
	Ks              []int // ascending, from 2
	Scheme          resample.Scheme
	Fraction        float64
	FeatureFraction float64
	Assign          bool // label the items that a run did not draw
	Pairwise        bool // as in consensus.Ensemble
	MaxItems        int  // that K-means runs draw from; 0 for no limit
	Seed            uint64

	FeatureOdds  []float64         // of being drawn; nil if they are equal
	FinalLinkage *hierarchy.Method // of the consensus tree; nil for average
}

// Run makes runs lo to hi-1 on the fitted items. One draw serves every k. It returns,
// for each k, the labels of run after run.
func (s Study) Run(ctx context.Context, items base.Items, lo, hi int) ([][]uint16, error) {
	n := len(items.Weights)
	population := s.population(items)
	runner, labels := base.Runner{Space: items.Space, Algorithm: s.Algorithm, Assign: s.Assign}, make([][]uint16, len(s.Ks))
	for i := range labels {
		labels[i] = memory.Table[uint16](hi-lo, n)[:0]
	}
	for run := lo; run < hi; run++ {
		draw, features, r := s.draw(population, items.Features(), run)
		byK, err := runner.Run(ctx, draw, features, s.Ks, r)
		if err != nil {
			return nil, err
		}
		for i, column := range byK {
			labels[i] = append(labels[i], column...)
		}
	}
	return labels, nil
}

// draw returns a run's items, its features or nil for all, and the rest of its randomness.
func (s Study) draw(population *resample.Population, features, run int) (resample.Draw, []int32, *rand.Rand) {
	r := random.New(s.Seed, "run", run)
	draw := population.Draw(s.Scheme, s.Fraction, r)
	if s.FeatureOdds != nil {
		return draw, resample.FeaturesByOdds(s.FeatureOdds, s.FeatureFraction, r), r
	}
	return draw, resample.Features(features, s.FeatureFraction, r), r
}

// Ensemble gathers what calls of Run returned for one k.
func (s Study) Ensemble(k int, weights []float64, batches ...[]uint16) *consensus.Ensemble {
	e := &consensus.Ensemble{Weights: weights, Pairwise: s.Pairwise}
	var runs [][]uint16
	for _, batch := range batches {
		for ; len(batch) > 0; batch = batch[len(weights):] {
			runs, e.Clusters = append(runs, batch[:len(weights)]), append(e.Clusters, k)
		}
	}
	e.Labels = consensus.Transpose(runs)
	return e
}
