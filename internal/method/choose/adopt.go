package choose

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/method/consensus"
)

// Adopt returns the verdict with other clusters in place of its own, and with levels around those. The labels count from 0
// without a gap; items that are Aside join by vote. The other arguments are those that Decide had.
func (v *Verdict) Adopt(ctx context.Context, p consensus.Problem, o Options, parts *Parts, labels []int32) (*Verdict, error) {
	d := &decision{Verdict: *v, problem: p, options: o, parts: parts}
	d.K = int(slices.Max(labels)) + 1
	d.Levels, d.Finest, d.Finer = nil, nil, nil
	if v.Runs != nil { // its own voters may be too coarse for these clusters
		d.Runs = runsAt(p.Ensemble, Scale{middle.Low, bands})
		p.Ensemble = p.Select(d.Runs)
	}
	p.K = d.K
	p.Settle(labels)
	d.Result = p.Conclude(consensus.Partition{Labels: labels, Tree: v.Tree}, v.Groups)
	return &d.Verdict, d.findLevels(ctx, p.Ensemble)
}

// Score returns that of the result's level, or 0 if it was not measured.
func (v *Verdict) Score() float64 {
	for _, level := range v.Levels {
		if level.K == v.K {
			return level.Score
		}
	}
	return 0
}
