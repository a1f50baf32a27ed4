package consensus

import (
	"context"
	"math"
)

// lwea is locally weighted evidence accumulation (Huang, Wang and Lai 2018):
// average linkage in which a base cluster counts for less the more the other runs divide it.
func lwea(ctx context.Context, p Problem) (Partition, error) {
	weights, err := clusterIndices(ctx, p.Ensemble)
	if err != nil {
		return Partition{}, err
	}
	tree, err := LinkWeighted(ctx, p.Ensemble, p.Points, weights)
	if err != nil {
		return Partition{}, err
	}
	return p.Cut(tree), nil
}

// clusterIndices returns each base cluster's ensemble-driven cluster index (ECI), exp(−H/θ), where H is the mean over
// the runs of the entropy, in bits, of its members' labels.
func clusterIndices(ctx context.Context, e *Ensemble) ([]float64, error) {
	const theta = 0.4
	o := newOverlaps(e)
	weights := make([]float64, o.members.Len())
	others := float64(e.Runs()-1) / float64(e.Runs()) // its own run adds no entropy
	return weights, o.each(ctx, func(_, base, partners int, found []overlap) {
		nats := 0.0
		for lo, hi := 0, 0; lo < len(found); lo = hi {
			whole := 0.0
			for ; hi < len(found) && found[hi].run == found[lo].run; hi++ {
				whole += found[hi].weight
			}
			for _, f := range found[lo:hi] {
				nats += float64(f.weight / whole * math.Log(whole/f.weight))
			}
		}
		// math.Exp2, unlike math.Exp, rounds alike on every amd64 processor.
		weights[base] = math.Exp2(-nats / float64(max(1, partners)) * others / (theta * math.Ln2 * math.Ln2))
	})
}
