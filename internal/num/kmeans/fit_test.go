package kmeans

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
	"github.com/concord/concord/internal/testenv/must"
)

// dataOf takes rows that all differ.
func dataOf(features int, cells ...float64) Data {
	n := len(cells) / features
	x := matrix.Dense[float64]{Rows: n, Cols: features, Data: cells}
	return unmerged(x.Stream(), slices.Repeat([]float64{1}, n))
}

func rowOf(data Data, i int) []float64 {
	row := matrix.New[float64](1, data.X.Cols)
	data.X.Read(row, i)
	return row.Data
}

func mustFit(t *testing.T, data Data, o Options) (result *Result, labels []int32) {
	t.Helper()
	o.Restarts, o.Stop.Steps = max(o.Restarts, 1), max(o.Stop.Steps, 1)
	result = must.Get(Fit(t.Context(), data, o))
	labels, _ = numbering.All(result.Labels)
	return result, labels
}

var toTheEnd = Stop{Steps: 1000}

func TestTextbookCase(t *testing.T) {
	for _, byItem := range []bool{false, true} {
		data := dataOf(2, 0, 2, 0, 0, 1.5, 0, 5, 0, 5, 2)
		result, labels := mustFit(t, data, Options{K: 2, Labels: []int32{0, 0, 1, 0, 1}, ByItem: byItem, Stop: toTheEnd})
		if !slices.Equal(labels, []int32{1, 1, 1, 2, 2}) || math.Abs(matrix.Sum(result.Errors)-37.0/6) > 1e-12 {
			t.Errorf("labels %v, errors %v", labels, result.Errors)
		}
		for i, want := range []float64{0.5, 2.0 / 3, 5, 1} {
			if math.Abs(result.Centroids.Data[i]-want) > 1e-15 {
				t.Errorf("centroids %v", result.Centroids.Data)
			}
		}
	}
}

func TestOffsetsAndUnitsChangeNothing(t *testing.T) {
	for _, c := range []struct{ offset, unit float64 }{{0, 1}, {1e9, 1}, {-1e15, 1}, {0, 1e-100}, {0, 1e100}} {
		cells := []float64{0, 1, 2, 10, 11, 12}
		for i, v := range cells {
			cells[i] = c.offset + c.unit*v
		}
		data := dataOf(1, cells...)
		for _, init := range Inits() {
			result, labels := mustFit(t, data, Options{K: 2, Init: init, Stop: toTheEnd})
			if sse := matrix.Sum(result.Errors) / c.unit / c.unit; !slices.Equal(labels, []int32{1, 1, 1, 2, 2, 2}) || math.Abs(sse-4) > 1e-12 {
				t.Errorf("%+v, %s: labels %v, squared error %v", c, init, labels, sse)
			}
		}
	}
}

func TestEveryVariantEndsAtAFixedPoint(t *testing.T) {
	for trial := range 28 {
		r := rand.New(rand.NewPCG(uint64(trial), 5))
		points := clumps(r, 50+r.IntN(400), 1+r.IntN(5), false)
		data := dataOf(points.Cols, matrix.Convert[float64](points).Data...)
		for i := range data.DistinctWeights {
			data.DistinctWeights[i] = 0.5 + 3*r.Float64()
		}
		o := Options{K: 1 + r.IntN(45), Init: Inits()[trial%7], ByItem: trial%2 == 0, Restarts: 2, Stop: toTheEnd}
		result, _ := mustFit(t, data, o)
		if result.Centroids.Rows != o.K || result.Stopped != Stable {
			t.Fatalf("%+v: %d clusters, stopped by %s", o, result.Centroids.Rows, result.Stopped)
		}
		pulls, errors := matrix.New[float64](o.K, points.Cols), make([]float64, o.K)
		for i, label := range result.Labels {
			own := matrix.SquaredDistance(rowOf(data, i), result.Centroids.Row(int(label)))
			if _, least := nearestRow(result.Centroids, rowOf(data, i)); own > least+1e-4 {
				t.Fatalf("%+v: row %d is %g from its centroid and %g from another", o, i, own, least)
			}
			errors[label] += data.Weights[i] * own
			for j, v := range rowOf(data, i) {
				pulls.Row(int(label))[j] += data.Weights[i] * (v - result.Centroids.Row(int(label))[j])
			}
		}
		if max(slices.Max(pulls.Data), -slices.Min(pulls.Data)) > 1e-9 || math.Abs(matrix.Sum(errors)-matrix.Sum(result.Errors)) > 1e-8 {
			t.Fatalf("%+v: the centroids are not the means, or the errors are not theirs", o)
		}
	}
}

func TestStepByItemIsPlainMacQueen(t *testing.T) {
	points := clumps(rand.New(rand.NewPCG(8, 9)), 300, 3, false)
	x := matrix.Convert[float64](points)
	var s Solver
	s.Load(points, nil, nil)
	s.SeedFirst(9)
	want := slices.Clone(s.Labels())
	for range 3 {
		for i := range want {
			c := must.Get(measure(t.Context(), x.Stream(), nil, want, 9))
			if c.Masses[want[i]] > 1 {
				want[i], _ = nearestRow(c.Centroids, x.Row(i))
			}
		}
		if s.StepByItem(); !slices.Equal(s.Labels(), want) {
			t.Fatal("a pass gave other labels than moving one point at a time")
		}
	}
}

func TestStarts(t *testing.T) {
	var s Solver
	s.Load(matrix.Dense[float32]{Rows: 6, Cols: 1, Data: []float32{9, 0, 1, 14, 30, 6}}, nil, nil)
	for name, c := range map[string]struct {
		seed func()
		want []float32
	}{
		"first":    {func() { s.SeedFirst(3) }, []float32{9, 0, 1}},
		"farthest": {func() { s.SeedFarthest(3) }, []float32{30, 0, 14}},
		"spaced":   {func() { s.SeedSpaced(4, 4) }, []float32{10, 0, 14, 30}},
		"too wide": {func() { s.SeedSpaced(4, 15) }, []float32{10, 30}},
		"ward":     {func() { _ = s.SeedMerged(t.Context(), 4, 6, nil) }, []float32{7.5, 0.5, 14, 30}},
	} {
		if c.seed(); !slices.Equal(s.Centroids().Data, c.want) {
			t.Errorf("%s: %v, want %v", name, s.Centroids().Data, c.want)
		}
	}
	s.SeedRandom(6, rand.New(rand.NewPCG(1, 1)))
	if got := slices.Sorted(slices.Values(s.Centroids().Data)); !slices.Equal(got, []float32{0, 1, 6, 9, 14, 30}) {
		t.Errorf("random: %v repeats a point", got)
	}
}

func TestStoppingRulesAndRestarts(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 3))
	cells := make([]float64, 4000)
	for i := range cells {
		cells[i] = r.Float64()
	}
	data := dataOf(2, cells...)
	run := func(restarts int, stop Stop) *Result {
		result, _ := mustFit(t, data, Options{K: 25, Init: InitRandom, Restarts: restarts, Stop: stop, Seed: 1})
		return result
	}
	whole := run(1, toTheEnd)
	target := 1.1 * matrix.Sum(whole.Errors)
	for why, stop := range map[string]Stop{BySteps: {Steps: 2}, ByTolerance: {Steps: 1000, Tolerance: 0.01}, ByTarget: {Steps: 1000, Target: target}} {
		early := run(1, stop)
		if early.Stopped != why || early.Steps >= whole.Steps || matrix.Sum(early.Errors) <= matrix.Sum(whole.Errors) || why == ByTarget && matrix.Sum(early.Errors) > target {
			t.Errorf("%s: stopped by %s after %d steps at %g; the end is %d steps and %g", why, early.Stopped, early.Steps, matrix.Sum(early.Errors), whole.Steps, matrix.Sum(whole.Errors))
		}
	}
	if best := run(20, toTheEnd); matrix.Sum(best.Errors) >= matrix.Sum(whole.Errors) {
		t.Errorf("20 starts reach %g, and the first alone %g", matrix.Sum(best.Errors), matrix.Sum(whole.Errors))
	}
}

func TestFarClustersAreDivided(t *testing.T) {
	data := dataOf(1, 0, 1, 2, 3, 4, 5, 6, 1e13, 1e13+1, 1e13+100, 1e13+101)
	start := matrix.Dense[float64]{Rows: 3, Cols: 1, Data: []float64{0, 1e13, 1e13 + 60}}
	for _, o := range []Options{{Init: InitMerge}, {Init: InitPlusPlus}, {Centroids: start}} {
		o.K, o.Stop, o.Restarts = 3, toTheEnd, 5
		if result, labels := mustFit(t, data, o); result.Rounded || matrix.Sum(result.Errors) != 29 || !slices.Equal(labels[6:], []int32{1, 2, 2, 3, 3}) {
			t.Errorf("%+v: rounded %v, errors %v, labels %v", o, result.Rounded, result.Errors, labels)
		}
	}
	if result, _ := mustFit(t, data, Options{K: 2, Init: InitMerge, Stop: toTheEnd, Isodata: Isodata{SplitAbove: 10}}); !result.Rounded {
		t.Error("rounding went unnoticed")
	}
}

func TestIsodata(t *testing.T) {
	groups := []float64{0, 1, 2, 3, 50, 51, 52, 100, 101}
	stray := append(slices.Clone(groups), 99999999)
	for name, c := range map[string]struct {
		cells []float64
		k     int
		rules Isodata
		want  []int32
	}{
		"split":    {groups, 1, Isodata{SplitAbove: 5}, []int32{1, 1, 1, 1, 2, 2, 2, 3, 3}},
		"merge":    {groups, 9, Isodata{MergeBelow: 10}, []int32{1, 1, 1, 1, 2, 2, 2, 3, 3}},
		"dissolve": {groups, 3, Isodata{MinWeight: 3}, []int32{2, 2, 2, 2, 1, 1, 1, 1, 1}},
		"outlier":  {[]float64{0, 1, 2, 3, 12, 50, 51, 52}, 2, Isodata{OutlierDistance: 6}, []int32{1, 1, 1, 1, 0, 2, 2, 2}},
		"all":      {stray, 2, Isodata{SplitAbove: 5, MergeBelow: 10, MinWeight: 2, OutlierDistance: 8}, []int32{1, 1, 1, 1, 2, 2, 2, 3, 3, 0}},
	} {
		if _, labels := mustFit(t, dataOf(1, c.cells...), Options{K: c.k, Init: InitMerge, Stop: toTheEnd, Isodata: c.rules}); !slices.Equal(labels, c.want) {
			t.Errorf("%s: labels %v, want %v", name, labels, c.want)
		}
	}
}
