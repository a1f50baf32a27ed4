package distance

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/concord/concord/internal/kernel"
	"github.com/concord/concord/internal/matrix"
)

// assertNear compares every distance among some items of two sources.
func assertNear(t *testing.T, got, want Source, items []int32, tolerance float64) {
	t.Helper()
	n := len(items)
	a, b := make([]float64, n*n), make([]float64, n*n)
	NewScanner(Select(got, items)).Square(a, Span{0, n})
	NewScanner(Select(want, items)).Square(b, Span{0, n})
	for at := range a {
		if !(math.Abs(a[at]-b[at]) <= tolerance*b[at]) || a[at] != a[at%n*n+at/n] {
			t.Fatalf("items %d and %d are %v apart, want %v both ways", items[at/n], items[at%n], a[at], b[at])
		}
	}
}

func TestSparseRowsHaveTheDistancesOfDenseOnes(t *testing.T) {
	rng, x := rand.New(rand.NewPCG(6, 6)), matrix.New[float64](blockItems+21, 300)
	for i := range x.Rows {
		x.Row(i)[5] = float64(i % 3) // a common feature
		for range 1 + i%9 {
			x.Row(i)[rng.IntN(1+rng.IntN(x.Cols-1))] = rng.NormFloat64()
		}
	}
	copy(x.Row(270), x.Row(8))
	copy(x.Row(271), x.Row(8))
	x.Row(271)[x.Cols-1] = 1e-7 // which ‖u‖² + ‖v‖² − 2u·v would lose
	backwards := make([]int32, x.Rows)
	for i := range backwards {
		backwards[i] = int32(x.Rows - 1 - i)
	}
	for name, dense := range map[string]rule{
		"sqeuclidean": folded(kernel.SquaredDifference), "cosine": after(byRow(direction), folded(kernel.SquaredDifference)),
	} {
		got, err := Measure(t.Context(), x, Metric{Name: name})
		if err != nil || !got.sparse {
			t.Fatalf("%s is not sparse, or %v", name, err)
		}
		want, _ := dense(t.Context(), inMemory(x), Metric{})
		assertNear(t, got, want, backwards, 1e-12)
	}
}

func TestRoughDistancesKeepSixDigits(t *testing.T) {
	x := randomRows(7, 1030, slabFeatures+8)
	for i, v := range x.Data {
		x.Data[i] = float64(float32(1e4 + v))
	}
	exact, _ := Measure(t.Context(), x, Metric{})
	items := make([]int32, blockItems+9)
	for i := range items {
		items[i] = int32(3 * i)
	}
	if rough, _ := Rough(t.Context(), exact); rough == Source(exact) {
		t.Error("single-precision values are compared in double")
	} else {
		assertNear(t, rough, exact, items, 1e-6)
	}
	for _, v := range []float64{0.1, 0x1p70, 0x1p-70} {
		x.Data[0] = v
		if rough, _ := Rough(t.Context(), exact); rough != Source(exact) {
			t.Errorf("%v is compared in single precision", v)
		}
	}
}

func TestWideRowsAreFoldedInSlabs(t *testing.T) {
	x := randomRows(8, 11, 5*slabFeatures+3)
	for name, join := range map[string]func(sum, gap float64) float64{
		"cityblock": func(sum, gap float64) float64 { return sum + gap }, "chebyshev": math.Max,
	} {
		d := condensed(t, x, Metric{Name: name})
		for i := 1; i < x.Rows; i++ {
			want := 0.0
			for f, v := range x.Row(i) {
				want = join(want, math.Abs(v-x.Row(i - 1)[f]))
			}
			if got := d.At(i-1, i); !near(got, want) {
				t.Errorf("%s of rows %d and %d is %v, want %v", name, i-1, i, got, want)
			}
		}
	}
}
