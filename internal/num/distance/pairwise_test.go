package distance_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/matrix"
)

// The values are those of R's dist, and of 1 − cor with use = "pairwise.complete.obs".
func TestPairwiseAgreesWithR(t *testing.T) {
	gap := math.NaN()
	x := matrix.Dense[float64]{Rows: 4, Cols: 5, Data: []float64{
		1, 2, gap, 0, 5,
		2, gap, 3, 0, 1,
		4, 1, 1, 2, 2,
		0, 3, 9, 0, gap,
	}}
	for name, want := range map[string][]float64{
		"euclidean":   {5.3229065, 5.3619026, 1.8257419, 4.0311289, 8.1649658, 10.488088},
		"cityblock":   {8.3333333, 11.25, 3.3333333, 8.75, 13.333333, 20},
		"chebyshev":   {4, 3, 1, 2, 6, 8},
		"canberra":    {2.5, 2.952381, 3, 2.7083333, 3.75, 4.125},
		"jaccard":     {0, 0.25, 0.5, 0.25, 0.5, 0.5},
		"correlation": {0.81101776, 1.2452557, 0.1339746, 1.1025978, 0.24407105, 1.6666667},
		"spearman":    {0.5, 1.3162278, 0.1339746, 1.3162278, 0.1339746, 1.8888889},
	} {
		got, err := distance.Condensed(t.Context(), x, distance.Metric{Name: name, Pairwise: true})
		if err != nil || !floats.EqualApprox(got.Cells, want, 1e-6) {
			t.Errorf("%s: got %v and error %v, want %v", name, got.Cells, err, want)
		}
	}
}
