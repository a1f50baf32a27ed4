package layout

import (
	"context"

	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/matrix"
)

// Runs is an ensemble whose labels are fetched as they are needed.
type Runs struct {
	Clusters []int // by run
	Pairwise bool  // as in consensus.Ensemble
	// Label returns items × runs. The items ascend.
	Label func(ctx context.Context, items, runs []int32) (matrix.Dense[uint16], error)
}

// Ensemble returns the labels that some of the runs give to some items.
func (r Runs) Ensemble(ctx context.Context, items, runs []int32) (*consensus.Ensemble, error) {
	labels, err := r.Label(ctx, items, runs)
	return &consensus.Ensemble{Labels: labels, Clusters: matrix.Pick(r.Clusters, runs), Pairwise: r.Pairwise}, err
}

// Select returns some of the runs.
func (r Runs) Select(some []int32) Runs {
	return Runs{matrix.Pick(r.Clusters, some), r.Pairwise, func(ctx context.Context, items, runs []int32) (matrix.Dense[uint16], error) {
		return r.Label(ctx, items, matrix.Pick(some, runs))
	}}
}

// Join returns the runs of several ensembles of the same items, one after another.
func Join(parts ...Runs) Runs {
	var all Runs
	for _, part := range parts {
		all.Clusters, all.Pairwise = append(all.Clusters, part.Clusters...), all.Pairwise || part.Pairwise
	}
	all.Label = func(ctx context.Context, items, runs []int32) (matrix.Dense[uint16], error) {
		labels, first := matrix.New[uint16](len(items), len(runs)), int32(0)
		for _, part := range parts {
			var own, places []int32
			for place, run := range runs {
				if run >= first && int(run-first) < len(part.Clusters) {
					own, places = append(own, run-first), append(places, int32(place))
				}
			}
			first += int32(len(part.Clusters))
			if len(own) == 0 {
				continue
			}
			some, err := part.Label(ctx, items, own)
			if err != nil {
				return labels, err
			}
			for i := range items {
				for j, place := range places {
					labels.Row(i)[place] = some.Row(i)[j]
				}
			}
		}
		return labels, nil
	}
	return all
}
