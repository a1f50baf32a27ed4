package score

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func randomLabels(r *rand.Rand, n, k int) []int32 {
	labels := make([]int32, n)
	for i := range labels {
		labels[i] = int32(r.IntN(k))
	}
	return labels
}

func agreements(t *Table) [4]float64 { return [4]float64{t.ARI(), t.NMI(), t.AMI(), t.Accuracy()} }

func checkClose(t *testing.T, name string, got, want []float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, 1e-7) { // scikit-learn keeps half the digits of a small distance
		t.Errorf("%s: got %v, want %v", name, got, want)
	}
}

func TestKnownAgreements(t *testing.T) {
	for name, c := range map[string]struct {
		a, b []int32
		want [4]float64 // ARI, NMI, AMI, accuracy
	}{
		"renamed":           {[]int32{0, 0, 1, 1}, []int32{7, 7, 2, 2}, [4]float64{1, 1, 1, 1}},
		"one cluster each":  {[]int32{0, 0, 0}, []int32{1, 1, 1}, [4]float64{1, 1, 1, 1}},
		"one against all":   {[]int32{0, 0, 0, 0}, []int32{0, 1, 2, 3}, [4]float64{0, 0, 0, 0.25}},
		"crossed":           {[]int32{0, 0, 1, 1}, []int32{0, 1, 0, 1}, [4]float64{-0.5, 0, -0.5, 0.5}},
		"one cluster split": {[]int32{0, 0, 1, 1}, []int32{0, 0, 1, 2}, [4]float64{4. / 7, 0.8, 4. / 7, 0.75}},
		"gaps are left out": {[]int32{0, 0, 1, 1, -1, 0}, []int32{0, 0, 1, 2, 0, -1}, [4]float64{4. / 7, 0.8, 4. / 7, 0.75}},
	} {
		got := agreements(Cross(c.a, c.b, nil))
		checkClose(t, name, got[:], c.want[:])
	}
}

func TestWeightsCountAsCopies(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		n := 1 + r.IntN(40)
		a, b := randomLabels(r, n, 1+r.IntN(9)), randomLabels(r, n, 1+r.IntN(9))
		var weights []float64
		var manyA, manyB []int32
		for i := range n {
			weights = append(weights, float64(r.IntN(4)))
			for range int(weights[i]) {
				manyA, manyB = append(manyA, a[i]), append(manyB, b[i])
			}
		}
		got, want := agreements(Cross(a, b, weights)), agreements(Cross(manyA, manyB, nil))
		checkClose(t, "weighted", got[:], want[:])
	}
}

func TestMatchFindsTheBestPairing(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		n := 1 + r.IntN(60)
		table := Cross(randomLabels(r, n, 1+r.IntN(6)), randomLabels(r, n, 1+r.IntN(6)), nil)
		var best func(row int32, taken int) float64
		best = func(row int32, taken int) float64 {
			if int(row) == len(table.Rows) {
				return 0
			}
			sum := best(row+1, taken)
			for _, c := range table.Cells {
				if c.Row == row && taken>>c.Col&1 == 0 {
					sum = max(sum, c.Count+best(row+1, taken|1<<c.Col))
				}
			}
			return sum
		}
		checkClose(t, "accuracy", []float64{table.Accuracy()}, []float64{best(0, 0) / table.Total})
	}
}
