package choose

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/base"
	"github.com/concord/concord/internal/consensus"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/model"
	"github.com/concord/concord/internal/random"
	"github.com/concord/concord/internal/resample"
	"github.com/concord/concord/internal/stability"
)

// ReferenceItems is the most items in a reference. Evidence is discounted for the
// number of chances that it had, so in noise it hardly grows with the items.
const ReferenceItems = 300

// Reference returns the strongest evidence of a valley in the index-th Gaussian
// cloud that has the covariance of the points.
func Reference(ctx context.Context, points matrix.Dense[float32], seed uint64, index int) (float64, error) {
	const runs, steps = 20, 3
	n, r := min(points.Rows, ReferenceItems), random.New(seed, "reference", index)
	if n < 3 {
		return 0, nil
	}
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32((i*points.Rows + r.IntN(points.Rows)) / n)
	}
	cloud := stability.Reference(base.Space{Points: points.Select(rows)}, r).Points
	e := &consensus.Ensemble{Weights: slices.Repeat([]float64{1}, n)}
	trainer, population := model.Trainer{Points: cloud, Steps: steps}, resample.NewPopulation(e.Weights, n)
	ladder, columns := NewLadder(n, cloud.Cols, 0), make([][]uint16, runs)
	for run := range columns {
		trained, err := trainer.Train(ctx, population.Draw(resample.Bootstrap, 1, r), nil, ladder.At(run), r)
		if err != nil {
			return 0, err
		}
		columns[run], e.Clusters = trained.Labels, append(e.Clusters, trained.Centroids.Rows)
	}
	e.Labels = consensus.Transpose(columns)
	s, err := newSurvey(ctx, consensus.Problem{Ensemble: e, Points: cloud}, n, scales...)
	if err != nil {
		return 0, err
	}
	return s.evidence(), nil
}

// pValue is the tail of a Gumbel distribution, that of a maximum, fitted to the
// references by moments. A few say little about its scale, so that is drawn
// towards the one that structureless data of all shapes and sizes shows.
func pValue(evidence float64, references []float64) float64 {
	const usualScale, worth, euler, least = 0.24, 16, 0.5772156649, 1e-6
	n, mean, squares := float64(len(references)), 0.0, 0.0
	for _, reference := range references {
		mean += reference / n
	}
	for _, reference := range references {
		squares += float64((reference - mean) * (reference - mean))
	}
	scale := math.Sqrt((squares*6/(math.Pi*math.Pi) + worth*usualScale*usualScale) / (n - 1 + worth))
	scale *= math.Sqrt(1 + 1/n) // the mean is an estimate too
	// math.Exp2, unlike math.Exp, rounds alike on every amd64 processor.
	rate := math.Exp2(-((evidence-mean)/scale + euler) * math.Log2E)
	return max(-math.Expm1(-rate), least)
}
