package choose

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/score"
)

// blobs returns a problem of unit Gaussians, 10 apart in a row, and each item's blob.
func blobs(t *testing.T, k, each int) (consensus.Problem, []int32) {
	r, points, truth := random.New(1, "blobs", k), matrix.New[float32](k*each, 2), make([]int32, k*each)
	for i := range truth {
		truth[i] = int32(i / each)
		copy(points.Row(i), []float32{float32(10*truth[i]) + float32(r.NormFloat64()), float32(r.NormFloat64())})
	}
	p, err := shortRunsOn(t.Context(), points, r)
	if err != nil {
		t.Fatal(err)
	}
	return p, truth
}

func TestDecideCountsTheBlobs(t *testing.T) {
	for _, method := range []string{Auto, Communities, Valley, Average} {
		for k := 1; k <= 4; k++ {
			p, truth := blobs(t, k, 100)
			v, err := Decide(t.Context(), p, p.Ensemble, Options{Method: method, Leaves: 1000, Nulls: 4, Agreement: true}, &Parts{})
			if err != nil {
				t.Fatal(err)
			}
			if ari := score.ARI(v.Labels, truth, nil); ari != 1 || *v.Agreement != 1 || (v.Structure.Grade == Separated) != (k > 1) {
				t.Errorf("%s, %d blobs: %d clusters, ARI %.3f, agreement %.3f, %+v", method, k, v.Votes.K, ari, *v.Agreement, v.Structure)
			}
		}
	}
}

func TestADecisionInPartsIsTheWholeOne(t *testing.T) {
	p, _ := blobs(t, 2, 150)
	p.K = 5 // slices, which the halves do not agree on
	options := Options{Method: Auto, Leaves: 1000, Nulls: 4, Agreement: true, Levels: true}
	want, err := Decide(t.Context(), p, p.Ensemble, options, &Parts{})
	if err != nil {
		t.Fatal(err)
	}
	made := &Parts{}
	for i := range PartCount {
		if err := made.Make(t.Context(), p, options, i); err != nil {
			t.Fatal(err)
		}
	}
	options.Agreement = false
	selection, err := Select(t.Context(), p, p.Ensemble, options, made)
	if err != nil {
		t.Fatal(err)
	}
	var halves [2][]int32
	for i := range halves {
		if halves[i], err = selection.Repeat(t.Context(), p, made.Partitions, i); err != nil {
			t.Fatal(err)
		}
	}
	got, err := Decide(t.Context(), p, p.Ensemble, options, &Parts{Partitions: made.Partitions, Selection: selection})
	got.Agreement = Compare(halves, p.Weights)
	if err != nil || *want.Agreement == 1 || !reflect.DeepEqual(got, want) {
		t.Errorf("the verdicts differ, or the halves agree wholly (%v): %v", *want.Agreement, err)
	}
}

func TestABaseRangeReachesKAndStaysWithinThePoints(t *testing.T) {
	r := random.New(1, "ladders", 0)
	for range 2000 {
		m := 1 + r.IntN(1<<(1+r.IntN(16)))
		k := r.IntN(m + 1)
		baseRange := NewBaseRange(m, 1+r.IntN(200), k)
		if at := baseRange.At(r.IntN(400)); baseRange.Low < 1 || at < baseRange.Low || at > baseRange.High || baseRange.High > m || baseRange.High < k {
			t.Fatalf("%d points, k = %d: %+v gives %d", m, k, baseRange, at)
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

func TestAgreementCoversTheChoiceOfK(t *testing.T) {
	p, truth := blobs(t, 4, 50)
	all, err := newPartitions(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	// One half of the partitions sees the four blobs, and the other two pairs of them.
	all.All = all.All[:2]
	for half := range all.All {
		all.All[half] = Partition{Labels: make([]uint16, len(all.Rows)), K: 4 >> half, Community: true, Half: half}
		for place, item := range all.Rows {
			all.All[half].Labels[place] = uint16(truth[item] >> half)
		}
	}
	agreement, err := Choice{Method: Communities, K: 2, ByCuts: true, Borders: 1}.Agree(t.Context(), p, all)
	if err != nil || *agreement > 0.6 {
		t.Errorf("agreement %v: %v", *agreement, err)
	}
}

func TestTheSilhouetteFromSumsIsThePlainOne(t *testing.T) {
	p, leafOf := blobs(t, 4, 30)
	leafOf[0] = 4 // alone
	j, clusterOfLeaf := newScorer(&Partitions{Rows: matrix.Count(p.Items()), Probes: p.Points}), []int32{0, 1, 1, 0, 2}
	labels := matrix.Pick(clusterOfLeaf, leafOf)
	source, err := distance.Measure(t.Context(), matrix.Convert[float64](p.Points), distance.Metric{})
	if err != nil {
		t.Fatal(err)
	}
	want, err := score.Silhouette(t.Context(), source, score.Clustering{Labels: labels})
	if got := silhouette(j.sums(leafOf, 5), clusterOfLeaf, labels, 3); err != nil || math.Abs(got-want) > 1e-5 {
		t.Errorf("got %g, want %g: %v", got, want, err)
	}
}
