package reference

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/concord/concord/internal/num/matrix"
)

func column(x matrix.Dense[float32], j int) []float64 {
	return matrix.Convert[float64](x.SelectColumns([]int32{int32(j)})).Data
}

func share(values []float64, low, high float64) float64 {
	inside := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v < low || v > high })
	return float64(len(inside)) / float64(len(values))
}

func TestAReferenceKeepsAllButThePeaks(t *testing.T) {
	const skewed, bounded, rating, flag, twoPeaks = 0, 1, 2, 3, 4
	r, x := rand.New(rand.NewPCG(1, 1)), matrix.New[float32](1000, 5)
	for i := range x.Rows {
		common := r.NormFloat64()
		related := func() float64 { return 0.8*common + 0.6*r.NormFloat64() }
		values := []float64{math.Exp(0.6 * related()), r.Float64(), math.Round(related()), max(0, math.Copysign(1, related()-0.5)), float64(8*(i%2)) + r.NormFloat64()}
		for j, v := range values {
			x.Row(i)[j] = float32(v)
		}
	}
	copula, err := NewCopula(x, r)
	if err != nil {
		t.Fatal(err)
	}
	y, err := copula.Draw(r)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := stat.Skew(column(y, skewed), nil), stat.Skew(column(x, skewed), nil); math.Abs(got-want) > 0.2 {
		t.Errorf("skew %.2f, want %.2f", got, want)
	}
	if within := share(column(y, bounded), -0.03, 1.03); within != 1 {
		t.Errorf("only %g of a bounded column is within its bounds", within)
	}
	for _, j := range []int{rating, flag} {
		if !slices.Equal(sortedColumn(x, j, 1), sortedColumn(y, j, 1)) {
			t.Errorf("discrete column %d has other values", j)
		}
	}
	if before, after := share(column(x, twoPeaks), 3, 5), share(column(y, twoPeaks), 3, 5); before > 0.01 || after < 0.08 {
		t.Errorf("the valley held %.3f of the values, and now holds %.3f", before, after)
	}
	for a := range x.Cols {
		for b := range a {
			if got, want := stat.Correlation(column(y, a), column(y, b), nil), stat.Correlation(column(x, a), column(x, b), nil); math.Abs(got-want) > 0.07 {
				t.Errorf("columns %d and %d: correlation %.2f, want %.2f", a, b, got, want)
			}
		}
	}
}

func TestTheUnimodalDensityRisesAndThenFalls(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for n := 2; n < 300; n += 7 {
		values := make([]float64, n)
		for i := range values {
			values[i] = float64(5*r.IntN(3)) + r.NormFloat64()
		}
		slices.Sort(values)
		var gaps []float64
		for _, b := range unimodal(values).blocks {
			gaps = append(gaps, b.width/b.gaps)
		}
		peak := slices.Index(gaps, slices.Min(gaps))
		slices.Reverse(gaps[:peak])
		if !slices.IsSorted(gaps[:peak]) || !slices.IsSorted(gaps[peak:]) {
			t.Fatalf("%d values: the gaps do not widen on both sides of the peak", n)
		}
	}
}

func TestDitherFillsStepsButNotGaps(t *testing.T) {
	r, x := rand.New(rand.NewPCG(3, 3)), matrix.New[float32](600, 2)
	for i := range x.Rows {
		copy(x.Row(i), []float32{float32(i%3 + 100*(i%2)), r.Float32()})
	}
	y := Dither(x, r)
	if between, gap := share(column(y, 0), 0.25, 0.75), share(column(y, 0), 5, 97); between < 0.05 || gap > 0 {
		t.Errorf("%.3f of the values lie between two steps, and %.3f in the gap", between, gap)
	}
	if !slices.Equal(column(x, 1), column(y, 1)) || Coarse(x) || !Coarse(x.SelectColumns([]int32{0})) {
		t.Error("a continuous column was taken for a discrete one, or the other way round")
	}
}
