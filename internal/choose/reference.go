package choose

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/concord/concord/internal/base"
	"github.com/concord/concord/internal/consensus"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/model"
	"github.com/concord/concord/internal/parallel"
	"github.com/concord/concord/internal/random"
	"github.com/concord/concord/internal/resample"
	"github.com/concord/concord/internal/stability"
)

// leastP is where p-values stop: a tail fitted to a few references says no more.
const leastP = 1e-6

// test returns the p-value of some evidence. It stops at two references if those put
// it a hundred times under Level, or twenty times over: the others could not bring it back.
func test(ctx context.Context, p consensus.Problem, evidence float64, nulls int) (chance float64, err error) {
	references, done := make([]float64, nulls), 0
	for _, upTo := range []int{min(2, nulls), nulls} {
		err = parallel.Try(ctx, upTo-done, func(i int) (err error) {
			references[done+i], err = reference(ctx, p.Points, p.Seed, done+i)
			return err
		})
		if done, chance = upTo, pValue(evidence, references[:upTo]); err != nil || chance < Level/100 || chance > 20*Level {
			break
		}
	}
	return chance, err
}

// referenceItems is the most items in a reference. Evidence is discounted for the
// number of chances that it had, so in noise it hardly grows with the items.
const referenceItems = 300

// reference returns the strongest evidence of a valley in the index-th Gaussian
// cloud that has the covariance of the points.
func reference(ctx context.Context, points matrix.Dense[float32], seed uint64, index int) (float64, error) {
	n, r := min(points.Rows, referenceItems), random.New(seed, "reference", index)
	if n < 3 {
		return 0, nil
	}
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32((i*points.Rows + r.IntN(points.Rows)) / n)
	}
	p, err := ladderOn(ctx, stability.Reference(base.Space{Points: points.Select(rows)}, r).Points, r)
	if err != nil {
		return 0, err
	}
	found, err := outlines(ctx, p, n)
	if err != nil {
		return 0, err
	}
	return surest(found), nil
}

// ladderOn returns the problem of a few short runs on some points.
func ladderOn(ctx context.Context, points matrix.Dense[float32], r *rand.Rand) (consensus.Problem, error) {
	const runs, steps = 20, 3
	e := &consensus.Ensemble{Weights: slices.Repeat([]float64{1}, points.Rows)}
	trainer, population := model.Trainer{Points: points, Steps: steps}, resample.NewPopulation(e.Weights, points.Rows)
	ladder, columns := NewLadder(points.Rows, points.Cols, 0), make([][]uint16, runs)
	for run := range columns {
		trained, err := trainer.Train(ctx, population.Draw(resample.Bootstrap, 1, r), nil, ladder.At(run), r)
		if err != nil {
			return consensus.Problem{}, err
		}
		columns[run], e.Clusters = trained.Labels, append(e.Clusters, trained.Centroids.Rows)
	}
	e.Labels = consensus.Transpose(columns)
	return consensus.Problem{Ensemble: e, Points: points}, nil
}

// pValue is the tail of a Gumbel distribution, that of a maximum, fitted to the
// references by moments. A few say little about its scale, so that is drawn
// towards the one that structureless data of all shapes and sizes shows.
func pValue(evidence float64, references []float64) float64 {
	const usualScale, worth, euler = 0.24, 16, 0.5772156649
	n, mean, squares := float64(len(references)), 0.0, 0.0
	for _, found := range references {
		mean += found / n
	}
	for _, found := range references {
		squares += float64((found - mean) * (found - mean))
	}
	scale := math.Sqrt((squares*6/(math.Pi*math.Pi) + worth*usualScale*usualScale) / (n - 1 + worth))
	scale *= math.Sqrt(1 + 1/n) // the mean is an estimate too
	// math.Exp2, unlike math.Exp, rounds alike on every amd64 processor.
	rate := math.Exp2(-((evidence-mean)/scale + euler) * math.Log2E)
	return max(-math.Expm1(-rate), leastP)
}
