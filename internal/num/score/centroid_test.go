package score

import (
	"math/rand/v2"
	"testing"

	"github.com/concord/concord/internal/num/matrix"
)

func TestSparseClustersHaveTheSquaresOfDenseOnes(t *testing.T) {
	r, x := rand.New(rand.NewPCG(4, 4)), matrix.New[float64](30, 50)
	weights := make([]float64, x.Rows)
	for i := range x.Rows {
		weights[i] = 0.1 + r.Float64()
		switch row := x.Row(i); i / 10 {
		case 0:
			row[r.IntN(9)], row[r.IntN(x.Cols)] = r.NormFloat64(), r.NormFloat64()
		case 1: // close beside their length
			row[3], row[r.IntN(3)] = 1e9, r.Float64()
		default: // copies
			row[5], row[7] = 0.1, 0.7
		}
	}
	for group := range 3 {
		found := func(measure func(cluster, func(square, weight float64))) (values []float64) {
			lo, hi := 10*group, 10*group+10
			c := cluster{x.Stream(), matrix.Count(hi)[lo:], weights, matrix.Sum(weights[lo:hi]), x.Row(lo), make([]float64, x.Cols)}
			measure(c, func(square, weight float64) { values = append(values, square, weight) })
			return append(values, c.centroid...)
		}
		got := found(sparseCluster)
		checkClose(t, "squares, weights and the centroid", got, found(denseCluster))
		if group == 2 && got[0] != 0 {
			t.Errorf("a copy is %v from its centroid", got[0])
		}
	}
}
