package score

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"testing"

	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/testenv"
	"github.com/concord/concord/internal/testenv/must"
)

// randomPoints lie a little way along the first axis for each step in their label.
func randomPoints(r *rand.Rand, labels []int32, features int) matrix.Dense[float64] {
	x := matrix.New[float64](len(labels), features)
	for i := range x.Data {
		x.Data[i] = r.NormFloat64()
	}
	for i, label := range labels {
		x.Row(i)[0] += float64(label)
	}
	return x
}

// indices returns the silhouette, Calinski-Harabasz, Davies-Bouldin and the squared error.
func indices(t *testing.T, x matrix.Dense[float64], c Clustering) []float64 {
	t.Helper()
	points := must.Get(distance.Measure(t.Context(), x, distance.Metric{}))
	silhouette := must.Get(Silhouette(t.Context(), points, c))
	scatter := must.Get(NewScatter(t.Context(), x.Stream(), c))
	daviesBouldin := must.Get(scatter.DaviesBouldin(t.Context()))
	return []float64{silhouette, scatter.CalinskiHarabasz(), daviesBouldin, scatter.SquaredError()}
}

func TestKnownIndicesSurviveAnOffset(t *testing.T) {
	for _, offset := range []float64{0, 1e12} {
		x := matrix.Dense[float64]{Rows: 5, Cols: 1, Data: []float64{offset, offset + 2, offset + 10, offset + 12, 5}}
		got := indices(t, x, Clustering{Labels: []int32{0, 0, 3, 3, -1}})
		checkClose(t, "two pairs", got, []float64{(9./11 + 7./9) / 2, 50, 0.2, 4})
	}
}

func TestSilhouetteAgreesWithItsDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, c := range []struct{ n, k int }{{5, 2}, {256, 3}, {513, 400}, {1100, 2}, {1300, 9}} {
		labels := append(randomLabels(r, c.n-2, c.k), 0, 1)
		x, want := randomPoints(r, labels, 2), 0.0
		for i, own := range labels {
			sums, sizes := make([]float64, c.k), make([]float64, c.k)
			for j, label := range labels {
				if j != i {
					sums[label] += math.Hypot(x.Row(i)[0]-x.Row(j)[0], x.Row(i)[1]-x.Row(j)[1])
					sizes[label]++
				}
			}
			a, b := sums[own]/sizes[own], math.Inf(1)
			for label, size := range sizes {
				if size > 0 && label != int(own) {
					b = min(b, sums[label]/size)
				}
			}
			if sizes[own] > 0 {
				want += (b - a) / max(a, b) / float64(c.n)
			}
		}
		checkClose(t, "silhouette", indices(t, x, Clustering{Labels: labels})[:1], []float64{want})
	}
}

func TestWeightedIndicesCountCopies(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	labels := randomLabels(r, 60, 20)
	x := randomPoints(r, labels, 3)
	var weights []float64
	var rows, copies []int32
	for i, label := range labels {
		weights = append(weights, float64(r.IntN(4)))
		for range int(weights[i]) {
			rows, copies = append(rows, int32(i)), append(copies, label)
		}
	}
	checkClose(t, "weighted", indices(t, x, Clustering{labels, weights}), indices(t, x.Select(rows), Clustering{Labels: copies}))
}

func TestSampleKeepsThatManyLabels(t *testing.T) {
	c := Clustering{Labels: append(slices.Repeat([]int32{0, -1}, 500), slices.Repeat([]int32{1}, 500)...)}
	if sizes := Cross(c.Sample(200, 1).Labels, c.Labels, nil); sizes.Total != 200 || math.Abs(sizes.Rows[0]-100) > 25 {
		t.Errorf("the sample's clusters have %v items", sizes.Rows)
	}
}

const scikitLearn = `
import json, sys
import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn import metrics as m
for case in json.load(sys.stdin):
    a, b = np.array(case["A"]), np.array(case["B"])
    x, table = np.reshape(case["X"], (len(a), -1)), m.cluster.contingency_matrix(a, b)
    print([float(v) for v in (
        m.adjusted_rand_score(a, b), m.normalized_mutual_info_score(a, b), m.adjusted_mutual_info_score(a, b),
        table[linear_sum_assignment(-table)].sum() / len(a),
        m.silhouette_score(x, a), m.calinski_harabasz_score(x, a), m.davies_bouldin_score(x, a),
        sum(x[a == c].var(0).sum() * (a == c).sum() for c in set(a)))])
`

func TestScoresAgreeWithScikitLearn(t *testing.T) {
	python := testenv.Python(t, "sklearn")
	type input struct {
		A, B []int32
		X    []float64
	}
	var inputs []input
	var ours [][]float64
	r := rand.New(rand.NewPCG(5, 5))
	for trial := range 40 {
		n := 6 + r.IntN(5<<(trial%8))
		a, b := append(randomLabels(r, n-3, 2+r.IntN(n/3)), 0, 1, 1), randomLabels(r, n, 1+r.IntN(n/2))
		copy(b, a[:r.IntN(n)])
		x, agreement := randomPoints(r, a, 1+r.IntN(9)), agreements(Cross(a, b, nil))
		inputs, ours = append(inputs, input{a, b, x.Data}), append(ours, append(agreement[:], indices(t, x, Clustering{Labels: a})...))
	}
	command := exec.CommandContext(t.Context(), python, "-c", scikitLearn)
	command.Stdin = bytes.NewReader(must.Get(json.Marshal(inputs)))
	answers := json.NewDecoder(bytes.NewReader(must.Get(command.Output())))
	for _, got := range ours {
		var want []float64
		must.Do(answers.Decode(&want))
		checkClose(t, "ARI, NMI, AMI, accuracy, silhouette, CH, DB, SSE", got, want)
	}
}

func TestTheSilhouettesShortcutsAgreeWithItsSweep(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	c := Clustering{Labels: append(randomLabels(r, 90, 11), -1, 11, 12, 12, 13, 13)}
	x := randomPoints(r, c.Labels, 5)
	for i := range c.Labels {
		c.Weights = append(c.Weights, []float64{1, 3, 0.5}[i%3])
		x.Row(i)[1] += 1e9
	}
	for i := 93; i < x.Rows; i++ { // two clusters in one place
		copy(x.Row(i), x.Row(92))
	}
	points := must.Get(distance.Measure(t.Context(), x, distance.Metric{Name: "sqeuclidean"}))
	stored := must.Get(distance.Condense(t.Context(), points))
	members := c.members()
	want := newPairSums(members, c.Weights)
	must.Do(want.sweep(t.Context(), distance.Select(points, members.Items)))
	for name, source := range map[string]distance.Source{"centroids": points, "matrix": stored} {
		got := newPairSums(members, c.Weights)
		must.Do(got.measure(t.Context(), source, members.Items))
		checkClose(t, name, append(got.own, got.nearest...), append(want.own, want.nearest...))
		if last := len(got.own) - 1; got.own[last] != 0 || got.nearest[last] != 0 {
			t.Errorf("from %s, copies are %v and %v apart", name, got.own[last], got.nearest[last])
		}
	}
}
