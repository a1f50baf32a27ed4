package choose

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/concord/concord/internal/consensus"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/random"
	"github.com/concord/concord/internal/score"
)

// blobs returns a problem of unit Gaussians, 10 apart in a row, and each item's blob.
func blobs(t *testing.T, k, each int) (consensus.Problem, []int32) {
	r, points, truth := random.New(1, "blobs", k), matrix.New[float32](k*each, 2), make([]int32, k*each)
	for i := range truth {
		truth[i] = int32(i / each)
		copy(points.Row(i), []float32{float32(10*truth[i]) + float32(r.NormFloat64()), float32(r.NormFloat64())})
	}
	p, err := ladderOn(t.Context(), points, r)
	if err != nil {
		t.Fatal(err)
	}
	return p, truth
}

func TestDecideCountsTheBlobs(t *testing.T) {
	for _, method := range []string{Auto, Valley, Average} {
		for k := 1; k <= 4; k++ {
			p, truth := blobs(t, k, 100)
			v, err := Decide(t.Context(), p, p.Ensemble, Options{Method: method, Leaves: 1000, Nulls: 4, Agreement: true})
			if err != nil {
				t.Fatal(err)
			}
			if ari := score.ARI(v.Labels, truth, nil); ari != 1 || *v.Agreement != 1 || (*v.PValue < Level) != (k > 1) {
				t.Errorf("%s, %d blobs: %d clusters, ARI %.3f, agreement %.3f, p = %g", method, k, v.Votes.K, ari, *v.Agreement, *v.PValue)
			}
		}
	}
}

func TestADecisionInPartsIsTheWholeOne(t *testing.T) {
	p, _ := blobs(t, 2, 150)
	p.K = 5 // slices, which the halves do not agree on
	options := Options{Method: Auto, Leaves: 1000, Agreement: true}
	want, err := Decide(t.Context(), p, p.Ensemble, options)
	if err != nil {
		t.Fatal(err)
	}
	made := make([]Outline, Scales)
	for i := range made {
		if made[i], err = NewOutline(t.Context(), p, options.Leaves, i); err != nil {
			t.Fatal(err)
		}
	}
	options.Agreement = false
	got, err := Decide(t.Context(), p, p.Ensemble, options, made...)
	if err == nil {
		got.Agreement, err = got.Agree(t.Context(), p)
	}
	if err != nil || *want.Agreement == 1 || !reflect.DeepEqual(got, want) {
		t.Errorf("the verdicts differ, or the halves agree wholly (%v): %v", *want.Agreement, err)
	}
}

func TestALadderReachesKAndStaysWithinThePoints(t *testing.T) {
	r := random.New(1, "ladders", 0)
	for range 2000 {
		m := 1 + r.IntN(1<<(1+r.IntN(16)))
		k := r.IntN(m + 1)
		ladder := NewLadder(m, 1+r.IntN(200), k)
		if at := ladder.At(r.IntN(400)); ladder.Low < 1 || at < ladder.Low || at > ladder.High || ladder.High > m || ladder.High < k {
			t.Fatalf("%d points, k = %d: %+v gives %d", m, k, ladder, at)
		}
	}
}

func TestRunsCoverARangeEvenly(t *testing.T) {
	counts := make([]int, 10)
	for run := range 1000 {
		counts[Range{Low: 20, High: 29}.At(run)-20]++
	}
	if slices.Min(counts) < 97 || slices.Max(counts) > 103 {
		t.Errorf("runs by number of clusters: %v", counts)
	}
}

func TestPValuesAreCalibratedOnGumbelEvidence(t *testing.T) {
	const trials = 4000
	r, below := random.New(1, "gumbel", 0), 0
	draw := func() float64 { return 0.5 - 0.24*math.Log(r.ExpFloat64()) }
	for range trials {
		references := make([]float64, 8)
		for i := range references {
			references[i] = draw()
		}
		if pValue(draw(), references) < 0.05 {
			below++
		}
	}
	if share := float64(below) / trials; share < 0.03 || share > 0.07 {
		t.Errorf("%.3f of the p-values are under 0.05", share)
	}
}
