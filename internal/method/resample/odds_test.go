package resample

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestOddsAreThoseOfDrawingOneAfterAnother(t *testing.T) {
	const draws, total = 20_000, 10
	odds, r := []float64{1, 0, 2, 7}, rand.New(rand.NewPCG(1, 1))
	population := NewPopulation([]float64{1, 1, 1, 1}, 4)
	population.SetOdds(odds)
	var items, features [4]float64
	for range draws {
		for _, row := range population.Draw(Subsample, 0.5, r).Rows {
			items[row] += 1.0 / draws
		}
		for _, feature := range FeaturesByOdds(odds, 0.5, r) {
			features[feature] += 1.0 / draws
		}
	}
	for i, own := range odds {
		want := own / total // drawn first, or else after some other
		for j, other := range odds {
			if j != i {
				want += other / total * own / (total - other)
			}
		}
		if math.Abs(items[i]-want) > 0.015 || math.Abs(features[i]-want) > 0.015 {
			t.Errorf("%d is in %.3f of the draws of items and %.3f of features, want %.3f", i, items[i], features[i], want)
		}
	}
}
