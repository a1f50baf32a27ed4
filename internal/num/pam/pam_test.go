package pam

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/concord/concord/internal/num/distance"
)

func plainTotal(d distance.Matrix[float64], weights []float64, medoids []int32) (total float64) {
	for i, weight := range weights {
		least := math.Inf(1)
		for _, m := range medoids {
			least = min(least, d.At(i, int(m)))
		}
		total += weight * least
	}
	return total
}

func TestNoSwapImprovesTheResult(t *testing.T) {
	for trial := range 30 {
		r := rand.New(rand.NewPCG(uint64(trial), 7))
		n := 2 + r.IntN(150)
		d, weights := distance.NewMatrix[float64](n), make([]float64, n)
		for i := range d.Cells {
			if d.Cells[i] = 1 + 4*r.Float64(); trial%2 == 0 {
				d.Cells[i] = math.Round(d.Cells[i])
			}
		}
		for i := range weights {
			weights[i] = float64(1 + r.IntN(3))
		}
		k := 1 + r.IntN(min(n, 6))
		var fits [2][]int32
		for i := range fits {
			s := Solver{Parallel: i == 1}
			s.Load(d, weights)
			s.Seed(k, rand.New(rand.NewPCG(1, 2)))
			if _, stable, err := s.Refine(t.Context(), 100); err != nil || !stable {
				t.Fatalf("trial %d: stable %v, error %v", trial, stable, err)
			}
			fits[i] = s.Medoids()
			labelled := 0.0
			for item, label := range s.Labels() {
				labelled += weights[item] * d.At(item, int(fits[i][label]))
			}
			if want := plainTotal(d, weights, fits[i]); math.Abs(s.Total()-want) > 1e-9 || math.Abs(labelled-want) > 1e-9 {
				t.Fatalf("trial %d: total %g, by labels %g, want %g", trial, s.Total(), labelled, want)
			}
		}
		if !slices.Equal(fits[0], fits[1]) || len(fits[0]) != k {
			t.Fatalf("trial %d: medoids %v, in parallel %v, for k = %d", trial, fits[0], fits[1], k)
		}
		total := plainTotal(d, weights, fits[0])
		for swap := range n * k {
			other := slices.Clone(fits[0])
			other[swap%k] = int32(swap / k)
			if better := plainTotal(d, weights, other); better < total-1e-9 {
				t.Fatalf("trial %d: %v has total %g, under %g", trial, other, better, total)
			}
		}
	}
}

func TestRowsPastTheKeptOnesGiveTheSameFit(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	d := distance.NewMatrix[float64](300)
	for i := range d.Cells {
		d.Cells[i] = r.Float64()
	}
	var whole, part Solver
	whole.Load(d, nil)
	part.Load(d, nil)
	part.rows.kept.Data = part.rows.kept.Data[:blockItems*d.N]
	for _, s := range []*Solver{&whole, &part} {
		s.reset(4)
		for _, item := range []int{0, 100, 200, 299} {
			s.place(item)
		}
		if _, _, err := s.Refine(t.Context(), 100); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(whole.Medoids(), part.Medoids()) {
		t.Errorf("medoids %v and %v", whole.Medoids(), part.Medoids())
	}
}

func TestSeedStopsAtTheDistinctItems(t *testing.T) {
	var s Solver
	s.Load(distance.Matrix[float64]{N: 3, Cells: []float64{0, 5, 5}}, nil)
	if s.Seed(3, rand.New(rand.NewPCG(1, 2))); len(s.Medoids()) != 2 {
		t.Errorf("medoids %v, want two", s.Medoids())
	}
}
