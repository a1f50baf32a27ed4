package choose

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/method/resample"
	"github.com/concord/concord/internal/num/matrix"
)

// Test grades the structure of distinct points as Decide does, for a caller that has no runs of its own.
func Test(ctx context.Context, points matrix.Dense[float32], weights []float64, seed uint64) (*Structure, error) {
	p, err := shortRunsOn(ctx, points, random.New(seed, "short runs", 0))
	if err != nil {
		return nil, err
	}
	p.Weights, p.Seed = weights, seed
	d := &decision{problem: p, options: Options{Method: Valley, Leaves: roughLeaves(p), Nulls: UsualNulls}, parts: &Parts{}}
	err = d.test(ctx)
	return d.Structure, err
}

// shortRunsOn returns the problem of a few short runs on some points.
func shortRunsOn(ctx context.Context, points matrix.Dense[float32], r *rand.Rand) (consensus.Problem, error) {
	e := &consensus.Ensemble{Weights: slices.Repeat([]float64{1}, points.Rows)}
	trainer, population := model.Trainer{Points: points, Steps: shortSteps}, resample.NewPopulation(e.Weights, points.Rows)
	baseRange, columns := NewBaseRange(points.Rows, points.Cols, 0), make([][]uint16, shortRuns)
	for run := range columns {
		trained, err := trainer.Train(ctx, population.Draw(resample.Bootstrap, 1, r), nil, baseRange.At(run), r)
		if err != nil {
			return consensus.Problem{}, err
		}
		columns[run], e.Clusters = trained.Labels, append(e.Clusters, trained.Centroids.Rows)
	}
	e.Labels = consensus.Transpose(columns)
	return consensus.Problem{Ensemble: e, Points: points}, nil
}
