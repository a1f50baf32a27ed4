package resample

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestDraws(t *testing.T) {
	counts, r := []float64{3, 1, 1, 5}, rand.New(rand.NewPCG(1, 1))
	population := NewPopulation(counts, 10)
	for _, c := range []struct {
		scheme   Scheme
		fraction float64
	}{{Bootstrap, 1}, {Bootstrap, 0.5}, {Subsample, 0.8}, {None, 1}} {
		const trials = 4000
		totals := make([]float64, len(counts))
		for range trials {
			d, size := population.Draw(c.scheme, c.fraction, r), 0.0
			for i, row := range d.Rows {
				totals[row], size = totals[row]+d.Weights[i], size+d.Weights[i]
				if c.scheme != Bootstrap && d.Weights[i] > counts[row] {
					t.Fatalf("%v drew an item twice", c)
				}
			}
			if all := slices.Sorted(slices.Values(slices.Concat(d.Rows, d.Others))); size != 10*c.fraction || !slices.Equal(all, []int32{0, 1, 2, 3}) {
				t.Fatalf("%v: %+v", c, d)
			}
		}
		for row, total := range totals {
			if ratio := total / trials / (c.fraction * counts[row]); ratio < 0.93 || ratio > 1.07 {
				t.Errorf("%v draws row %d %.2f times as often as it should", c, row, ratio)
			}
		}
	}
}

func TestFeatures(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	if some := Features(100, 0.29, r); len(slices.Compact(some)) != 29 || !slices.IsSorted(some) {
		t.Errorf("got %v, want 29 ascending", some)
	}
	if all := Features(5, 1, r); all != nil {
		t.Errorf("got %v, want nil for all", all)
	}
}
