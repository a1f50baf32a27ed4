package model

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/concord/concord/internal/num/matrix"
)

// distanceFromSpan fits a point by least squares to the affine span of the others.
func distanceFromSpan(t *testing.T, points matrix.Dense[float32], point int, others []int) float64 {
	t.Helper()
	sides, target := mat.NewDense(points.Cols, len(others)-1, nil), mat.NewVecDense(points.Cols, nil)
	for j, corner := range points.Row(others[0]) {
		target.SetVec(j, float64(points.Row(point)[j]-corner))
		for i, other := range others[1:] {
			sides.Set(j, i, float64(points.Row(other)[j]-corner))
		}
	}
	var weights, rest mat.VecDense
	if err := weights.SolveVec(sides, target); err != nil {
		t.Fatal(err)
	}
	rest.MulVec(sides, &weights)
	rest.SubVec(&rest, target)
	return rest.Norm(2)
}

func TestPointsAreHeldOutOfTheSpanWithTheirReplicates(t *testing.T) {
	for _, copies := range []int{1, 3} {
		r, points := rand.New(rand.NewPCG(1, 2)), matrix.New[float32](24, 80)
		for i := range points.Rows {
			for j := range points.Cols {
				points.Row(i)[j] = float32(r.NormFloat64())
				if i%copies > 0 {
					points.Row(i)[j] = points.Row(i - i%copies)[j] + points.Row(i)[j]/10
				}
			}
		}
		distances := heldOutOfSpan(points)
		for i := range points.Rows {
			var others []int
			for other := range points.Rows {
				if other/copies != i/copies {
					others = append(others, other)
				}
			}
			if want := distanceFromSpan(t, points, i, others); math.Abs(float64(distances[i])-want) > 1e-3 {
				t.Errorf("with %d copies, point %d lies at %v, want %v", copies, i, distances[i], want)
			}
		}
		copy(points.Row(0), points.Row(5))
		if limit := CalibrateSpan(points); limit != (SpanLimit{}) {
			t.Errorf("dependent points have the limit %v", limit)
		}
	}
}
