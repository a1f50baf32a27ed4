package distance

import (
	"math"
	"testing"

	"github.com/concord/concord/internal/num/matrix"
)

// differences returns the Euclidean distances, summed plainly.
func differences(x matrix.Dense[float64]) Matrix[float64] {
	d := NewMatrix[float64](x.Rows)
	for i := range x.Rows {
		for j := range i {
			d.Cells[d.Index(j, i)] = math.Sqrt(matrix.SquaredDistance(x.Row(i), x.Row(j)))
		}
	}
	return d
}

func TestProductsKeepTheDigitsOfCloseItems(t *testing.T) {
	x := randomRows(9, 1030, slabFeatures+5)
	for i, v := range x.Data {
		x.Data[i] = float64(float32(v))
	}
	// Copies, neighbours, and two that share a wild cell: too few for the sample to hold a pair.
	copy(x.Row(1), x.Row(0))
	copy(x.Row(9), x.Row(0))
	copy(x.Row(11), x.Row(10))
	x.Row(10)[slabFeatures], x.Row(11)[slabFeatures] = 0.5, 0.5+0x1p-20
	x.Row(20)[3], x.Row(21)[3] = 1e9, 1e9
	if !seldomCancels(x.Stream(), roughlyCancelled) {
		t.Fatal("products are not used")
	}
	const compared = 45
	want := differences(x.Span(0, compared))
	exact, _ := Measure(t.Context(), x, Metric{})
	rough, _ := SinglePrecision(t.Context(), exact)
	assertNear(t, exact, want, matrix.Count(compared), 1e-12)
	assertNear(t, rough, want, matrix.Count(compared), 1e-6)

	for i := range x.Data {
		x.Data[i] += 1000
	}
	if seldomCancels(x.Stream(), cancelled) {
		t.Error("products are used far from the origin")
	}
}
