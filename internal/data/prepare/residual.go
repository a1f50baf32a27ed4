package prepare

import (
	"slices"

	"github.com/concord/concord/internal/num/matrix"
)

// NewResiduals returns room for the residuals of n rows, or nil if the recipe has none.
func (r *Recipe) NewResiduals(n int) []float32 {
	if !r.Residuals {
		return nil
	}
	return make([]float32, n)
}

// measureResiduals sets dst to ‖x‖² − ‖Basis · x‖² for each row x. The axes are orthonormal.
func (r *Recipe) measureResiduals(dst []float32, rows, projected matrix.Dense[float32]) {
	const rounding = 1e-4 // of ‖x‖²; float32 axes cannot resolve less
	for i := range rows.Rows {
		whole := matrix.SumOfSquares(rows.Row(i))
		residual := whole - matrix.SumOfSquares(projected.Row(i))
		switch {
		case residual <= rounding*whole:
			residual = 0
		case r.Sphere:
			residual /= whole
		}
		dst[i] = float32(residual)
	}
}

// asIfHeldOut raises the residuals of rows that the axes were fitted to, which lie closer to them than new rows do.
// As in the PRESS statistic (Allen 1974), each is divided by (1 − h)², here with the mean leverage h. It returns 1 / (1 − h)².
func asIfHeldOut(residuals []float32, leverage float64) float32 {
	const maxLeverage = 0.5 // near 1 the axes span the rows, and no residual is left to raise
	kept := float32(1 - min(leverage, maxLeverage))
	for i := range residuals {
		residuals[i] /= kept * kept
	}
	return 1 / (kept * kept)
}

// Unprojected returns a copy of the recipe that ends before the projection.
func (r *Recipe) Unprojected() *Recipe {
	whole := *r
	whole.Origin, whole.Basis, whole.Residuals, whole.Sphere = slices.Clone(r.Origin), matrix.Dense[float32]{}, false, false
	whole.Batches = nil // whose shifts lie along the axes
	return &whole
}
