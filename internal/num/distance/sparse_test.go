package distance

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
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
	backwards := matrix.Count(x.Rows)
	slices.Reverse(backwards)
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
