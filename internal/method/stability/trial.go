package stability

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/method/base"
	"github.com/concord/concord/internal/num/matrix"
)

// trialRuns is the most runs in a trial.
const trialRuns = 50

// Trial is how the data, or one reference, fares for each k.
type Trial struct {
	PAC       []float64
	Ambiguity []float64
	// Spread is the mean squared distance between two items, weighted by their
	// consensus, as a share of the unweighted mean.
	Spread []float64
}

// TrialItems returns the most rows in a trial.
func (s Study) TrialItems() int {
	items := 400
	if s.Name == base.KMeans {
		items = 1000
	}
	return max(items, 10*s.Ks[len(s.Ks)-1])
}

// Trial studies a sample of the rows for index 0, and else a reference made from
// that sample. All are treated alike, so without clusters any may come out best.
func (s Study) Trial(ctx context.Context, items base.Items, runs, index int) (trial Trial, err error) {
	sample := s.sample(items)
	if index > 0 {
		sample.Space = Reference(sample.Space, random.New(s.Seed, "reference", index))
	}
	distances, err := sample.Measure(ctx, nil)
	if err != nil {
		return trial, err
	}
	sample.Distances = distances
	s.Seed, s.Pairwise = random.New(s.Seed, "trial", index).Uint64(), true
	labels, err := s.Run(ctx, sample, 0, min(runs, trialRuns))
	if err != nil {
		return trial, err
	}
	largest, meanSquare := max(slices.Max(distances.Cells), math.SmallestNonzeroFloat64), 0.0
	squares := distances
	squares.Cells = slices.Clone(distances.Cells)
	for i, d := range squares.Cells {
		squares.Cells[i] = (d / largest) * (d / largest)
		meanSquare += squares.Cells[i] / float64(len(squares.Cells))
	}
	for i, k := range s.Ks {
		var within, weight float64
		d, err := MeasurePairs(ctx, s.Ensemble(k, sample.Weights, labels[i]), sample.Copies, func(item int, shares []float64) {
			var part, partWeight float64
			for j, square := range squares.After(item)[:len(shares)] {
				part, partWeight = part+float64(shares[j]*square), partWeight+shares[j]
			}
			within, weight = within+part, weight+partWeight
		})
		if err != nil {
			return trial, err
		}
		spread := 1.0
		if weight > 0 && meanSquare > 0 {
			spread = within / weight / meanSquare
		}
		trial.PAC = append(trial.PAC, d.PAC())
		trial.Ambiguity = append(trial.Ambiguity, d.Ambiguity())
		trial.Spread = append(trial.Spread, spread)
	}
	return trial, nil
}

// sample draws rows, and makes each an item of its own.
func (s Study) sample(items base.Items) base.Items {
	var sample base.Items
	var drawn []int32
	rows, _ := s.independentRows(items)
	r, left := random.New(s.Seed, "trial rows", 0), int(matrix.Sum(rows))
	for item, copies := range rows {
		for range int(copies) {
			if r.IntN(left) < s.TrialItems()-len(drawn) {
				drawn, sample.Copies = append(drawn, int32(item)), append(sample.Copies, 1)
				sample.Weights = append(sample.Weights, items.Weights[item]/copies)
			}
			left--
		}
	}
	sample.Space, sample.Odds = items.Select(drawn), items.OddsOf(drawn)
	return sample
}
