package distance

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/num/matrix"
)

func rowsOf(cols int, values ...float64) matrix.Dense[float64] {
	return matrix.Dense[float64]{Rows: len(values) / cols, Cols: cols, Data: values}
}

func randomRows(seed uint64, rows, cols int) matrix.Dense[float64] {
	x, rng := matrix.New[float64](rows, cols), rand.New(rand.NewPCG(seed, 0))
	for i := range x.Data {
		x.Data[i] = []float64{0, 1, rng.Float64(), 5 * rng.Float64()}[rng.IntN(4)]
	}
	return x
}

func condensed(t *testing.T, x matrix.Dense[float64], m Metric) Matrix[float64] {
	t.Helper()
	d, err := Condensed(t.Context(), x, m)
	if err != nil {
		t.Fatalf("%s: %v", m.Name, err)
	}
	return d
}

func near(got, want float64) bool { return math.Abs(got-want) <= 1e-12*math.Abs(want) }

func sumOf(u, v []float64, term func(a, b float64) float64) (sum float64) {
	for f := range u {
		if value := term(u[f], v[f]); !math.IsNaN(value) {
			sum += value
		}
	}
	return sum
}

func TestMetricsFollowTheirFormulas(t *testing.T) {
	power := func(p float64) func(u, v []float64) float64 {
		return func(u, v []float64) float64 {
			return math.Pow(sumOf(u, v, func(a, b float64) float64 { return math.Pow(math.Abs(a-b), p) }), 1/p)
		}
	}
	count := func(u, v []float64, holds func(a, b float64) bool) float64 {
		return sumOf(u, v, func(a, b float64) float64 { return map[bool]float64{true: 1}[holds(a, b)] })
	}
	x := randomRows(1, 21, 67)
	for _, c := range []struct {
		metric  Metric
		formula func(u, v []float64) float64
	}{
		{Metric{}, power(2)},
		{Metric{Name: "Manhattan"}, power(1)},
		{Metric{Name: "minkowski", P: 0.3}, power(0.3)},
		{Metric{Name: "minkowski", P: 3}, power(3)},
		{Metric{Name: "minkowski", P: 9.5}, power(9.5)},
		{Metric{Name: "cosine"}, func(u, v []float64) float64 { return 1 - matrix.Dot(u, v)/math.Sqrt(matrix.Dot(u, u)*matrix.Dot(v, v)) }},
		{Metric{Name: "canberra"}, func(u, v []float64) float64 {
			return sumOf(u, v, func(a, b float64) float64 { return math.Abs(a-b) / (a + b) })
		}},
		{Metric{Name: "braycurtis"}, func(u, v []float64) float64 {
			return power(1)(u, v) / sumOf(u, v, func(a, b float64) float64 { return a + b })
		}},
		{Metric{Name: "hamming"}, func(u, v []float64) float64 { return count(u, v, func(a, b float64) bool { return a != b }) / 67 }},
		{Metric{Name: "jaccard"}, func(u, v []float64) float64 {
			return 1 - count(u, v, func(a, b float64) bool { return a*b > 0 })/count(u, v, func(a, b float64) bool { return a+b > 0 })
		}},
		{Metric{Name: "jensenshannon"}, func(u, v []float64) float64 {
			su, sv := sumOf(u, u, math.Max), sumOf(v, v, math.Max)
			side := func(p, q float64) float64 { return p * math.Log(2*p/(p+q)) }
			return math.Sqrt((sumOf(u, v, func(a, b float64) float64 { return side(a/su, b/sv) }) +
				sumOf(u, v, func(a, b float64) float64 { return side(b/sv, a/su) })) / 2)
		}},
	} {
		d := condensed(t, x, c.metric)
		for i := range x.Rows {
			for j := range i {
				if got, want := d.At(i, j), c.formula(x.Row(i), x.Row(j)); !near(got, want) {
					t.Fatalf("%+v of rows %d and %d is %v, want %v", c.metric, i, j, got, want)
				}
			}
		}
	}
}

func TestEveryMetricIsSymmetricAndZeroForCopies(t *testing.T) {
	x := randomRows(2, 45, 9)
	copy(x.Row(44), x.Row(3))
	for _, name := range Names() {
		points, err := Measure(t.Context(), x, Metric{Name: name, P: map[string]float64{"minkowski": 1.7}[name]})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		square := matrix.New[float64](x.Rows, x.Rows)
		NewScanner(points).Square(square.Data, Span{0, x.Rows})
		if !slices.Equal(square.Data, square.Transposed().Data) || !(slices.Min(square.Data) >= 0) {
			t.Errorf("%s is not symmetric, or is negative", name)
		}
		if d := square.Row(3)[44]; d != 0 && name != "russellrao" {
			t.Errorf("%s puts a copy at %v", name, d)
		}
	}
}

func TestExtremeValuesKeepTheirDistance(t *testing.T) {
	for _, c := range []struct {
		metric Metric
		x      matrix.Dense[float64]
		want   float64
	}{
		{Metric{}, rowsOf(1, 1e9+1, 1e9+4), 3},
		{Metric{Name: "minkowski", P: 500}, rowsOf(2, 0, 0, 1e100, 1e99), 1e100},
		{Metric{Name: "minkowski", P: 500}, rowsOf(2, 0, 0, 1e-100, 0), 1e-100},
		{Metric{Name: "minkowski", P: 1e300}, rowsOf(2, 0, 0, 3, 7), 7},
		{Metric{Name: "cosine"}, rowsOf(2, 1e-200, 0, 0, 1e100), 1},
		{Metric{Name: "seuclidean"}, rowsOf(2, 0.1, 0, 0.1, 2), math.Sqrt2},
		{Metric{Name: "braycurtis"}, rowsOf(1, 0, 0), 0},
		{Metric{Name: "dice"}, rowsOf(1, 0, 0), 0},
		{Metric{Name: "gower"}, rowsOf(2, 1, math.NaN(), math.NaN(), 2), 1},
		{Metric{Name: "gower", Categorical: []bool{true}}, rowsOf(2, 0, 0, 1, 1, 5, 4), (1 + 0.25) / 2},
	} {
		if got := condensed(t, c.x, c.metric).Cells[0]; !near(got, c.want) {
			t.Errorf("%+v of %v is %v, want %v", c.metric, c.x.Data, got, c.want)
		}
	}
}

func TestUndefinedDistancesAreRefused(t *testing.T) {
	for _, c := range []struct {
		metric, want string
		x            matrix.Dense[float64]
	}{
		{"euclidean", "row 2, column 1 is 1e+200", rowsOf(1, 1, 1e200)},
		{"euclidean", "row 1, column 2 is missing", rowsOf(2, 1, math.NaN())},
		{"spearman", "row 2 is constant", rowsOf(2, 1, 2, 7, 7)},
		{"braycurtis", "row 3 is the negative of item 1", rowsOf(2, 1, 0, 2, 2, -1, 0)},
		{"jensenshannon", "row 1, column 2 is -1", rowsOf(2, 1, -1, 2, 2)},
		{"jensenshannon", "row 2 is all zeros", rowsOf(1, 1, 0)},
		{"mahalanobis", "more items than features", rowsOf(2, 1, 2, 3, 5)},
		{"mahalanobis", "column 2 is constant or follows", rowsOf(2, 0.1, 0.3, 0.2, 0.6, 0.7, 2.1)},
	} {
		if _, err := Measure(t.Context(), c.x, Metric{Name: c.metric}); !fault.IsInput(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.metric, err, c.want)
		}
	}
}
