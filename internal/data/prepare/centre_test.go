package prepare

import (
	"math/rand/v2"
	"testing"

	"github.com/concord/concord/internal/num/matrix"
)

func TestDirectionsLieOnASphereAroundTheCentre(t *testing.T) {
	cells := generate(40, 5, func(r *rand.Rand, _, j int) float64 { return float64(j) + r.NormFloat64() })
	for _, pca := range []string{Off, "5"} {
		fitted := mustFit(t, sheet{numbers: cells}, Options{Metric: Cosine, PCA: pca})
		points := matrix.Convert[float64](fitted.Points.Dense)
		for i := range points.Rows {
			wantNear(t, "a radius", apart(points.Row(i), fitted.Recipe.Centre())/fitted.Recipe.Unit, 1, 1e-4)
		}
	}
	if centre := mustFit(t, sheet{numbers: cells}, Options{}).Recipe.Centre(); centre != nil {
		t.Errorf("Euclidean points have the centre %v", centre)
	}
}
