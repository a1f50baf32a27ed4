package base

import (
	"math"
	"testing"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/matrix"
)

func TestCoordinatesKeepEuclideanDistances(t *testing.T) {
	r, x := random.New(1, "points", 0), matrix.New[float64](60, 5)
	for i := range x.Data {
		x.Data[i] = 1e6 * r.NormFloat64()
	}
	points, err := Space{Observations: x}.Coordinates(t.Context(), FewLandmarks)
	if err != nil || points.Cols != x.Cols {
		t.Fatalf("%d dimensions: %v", points.Cols, err)
	}
	ratio := func(a, b int) float64 {
		return matrix.SquaredDistance(points.Row(a), points.Row(b)) / matrix.SquaredDistance(x.Row(a), x.Row(b))
	}
	for a := range x.Rows {
		for b := range a {
			if got := ratio(a, b) / ratio(0, 1); math.Abs(got-1) > 1e-4 {
				t.Fatalf("items %d and %d are %g times as far apart as they should be", a, b, got)
			}
		}
	}
}
