package kmeans

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
	"github.com/concord/concord/internal/testenv/must"
)

// tableOf takes its first rows for the sample.
func tableOf(x matrix.Dense[float64], weights []float64, sampled int, sparse bool) Table {
	t := Table{X: x.Stream(), Weights: weights, Sample: matrix.Count(sampled), SampleWeights: slices.Repeat([]float64{float64(x.Rows) / float64(sampled)}, sampled)}
	for i := 0; sparse && i < x.Rows; i++ {
		var row matrix.SparseRow
		for j, v := range x.Row(i) {
			if v != 0 {
				row.Columns, row.Values = append(row.Columns, uint32(j)), append(row.Values, float32(v))
			}
		}
		t.Sparse = append(t.Sparse, row)
	}
	return t
}

// topics returns rows that are mostly zeros, of which row i has topic i mod k.
func topics(r *rand.Rand, n, features, k int) matrix.Dense[float64] {
	x := matrix.New[float64](n, features)
	for i := range n {
		for range 12 {
			x.Row(i)[r.IntN(features)] = float64(r.Float32())
			x.Row(i)[r.IntN(5)*k+i%k] = float64(1 + r.Float32())
		}
	}
	return x
}

func TestSweepsAreLloydsSteps(t *testing.T) {
	for trial := range 12 {
		r := rand.New(rand.NewPCG(uint64(trial), 1))
		k, x := 2+r.IntN(18), topics(r, 1500, 201+trial, 7)
		data := dataOf(x.Cols, x.Data...)
		o := Options{K: k, Centroids: x.Span(0, k), Stop: Stop{Steps: 1 + trial*trial}}
		for i := range data.Weights {
			data.Weights[i] = math.Ldexp(1, r.IntN(14))
		}
		if trial%4 > 1 {
			o.Centroids, o.Labels = matrix.Dense[float64]{}, matrix.Count(x.Rows)
			for i := range o.Labels {
				o.Labels[i] = int32(i%(k+1) - 1)
			}
		}
		want, _ := mustFit(t, data, o)
		table := tableOf(x, data.Weights, 100, trial%3 == 0)
		if trial%3 == 1 {
			table.Singles = matrix.Convert[float32](x).Stream()
		}
		got := must.Get(Sweep(t.Context(), table, o))
		if !slices.Equal(got.Labels, want.Labels) || got.Steps != want.Steps || got.Stopped != want.Stopped {
			t.Fatalf("trial %d: other labels, after %d steps and %d", trial, got.Steps, want.Steps)
		}
		errors := make([]float64, k)
		for i, c := range got.Labels {
			errors[c] += data.Weights[i] * matrix.SquaredDistance(x.Row(i), want.Centroids.Row(int(c)))
		}
		if matrix.SquaredDistance(got.Centroids.Data, want.Centroids.Data) > 1e-20 || matrix.SquaredDistance(got.Errors, errors) > 1e-12 {
			t.Fatalf("trial %d: errors %v, want %v, or other centroids", trial, got.Errors, errors)
		}
	}
}

func TestSweepsFindTopicsOnAnyThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	x := topics(rand.New(rand.NewPCG(1, 2)), 1200, 700, 6)
	for _, sparse := range []bool{false, true} {
		var results [2]*Result
		for i := range results {
			runtime.GOMAXPROCS(1 + 2*i)
			results[i] = must.Get(Sweep(t.Context(), tableOf(x, nil, 200, sparse), Options{K: 6, Init: InitMerge, Restarts: 1, Stop: toTheEnd}))
		}
		labels, _ := numbering.All(results[0].Labels)
		if !slices.Equal(labels, slices.Repeat([]int32{1, 2, 3, 4, 5, 6}, 200)) {
			t.Errorf("sparse %v: labels %v", sparse, labels[:30])
		}
		if !slices.Equal(results[0].Centroids.Data, results[1].Centroids.Data) || !slices.Equal(results[0].Errors, results[1].Errors) {
			t.Errorf("sparse %v: the threads changed the result", sparse)
		}
	}
}

func TestSweepsFillEmptyClusters(t *testing.T) {
	x := matrix.Dense[float64]{Rows: 7, Cols: 1, Data: []float64{1, 2, 11, 12, 31, 31, 32}}
	for _, sparse := range []bool{false, true} {
		start := matrix.Dense[float64]{Rows: 3, Cols: 1, Data: []float64{5, 500, 600}}
		result := must.Get(Sweep(t.Context(), tableOf(x, []float64{1, 1, 1, 1, 1, 1, 0}, 4, sparse), Options{K: 3, Centroids: start, Stop: Stop{Steps: 100, Tolerance: 0.01}}))
		if labels, _ := numbering.All(result.Labels); !slices.Equal(labels, []int32{2, 2, 3, 3, 1, 1, 1}) {
			t.Errorf("sparse %v: labels %v", sparse, labels)
		}
	}
}

func TestASmallFarClusterSurvivesSampling(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 5))
	x := matrix.New[float64](4000, 1)
	for i := range x.Data {
		x.Data[i] = float64(i%2*20) + r.NormFloat64()
	}
	for _, far := range []float64{1e3, 1e15, 1e100} {
		copy(x.Data[x.Rows-3:], []float64{far, far + 1, far + 2})
		result := must.Get(Sweep(t.Context(), tableOf(x, nil, 500, false), Options{K: 3, Init: InitMerge, Restarts: 1, Stop: toTheEnd}))
		if labels, _ := numbering.All(result.Labels); !slices.Equal(labels[x.Rows-5:], []int32{2, 1, 3, 3, 3}) || result.Rounded {
			t.Errorf("%g: the last labels are %v, with centroids %v", far, labels[x.Rows-5:], result.Centroids.Data)
		}
	}
}
