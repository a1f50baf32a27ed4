package stability

import (
	"math"

	"github.com/concord/concord/internal/method/reference"
	"github.com/concord/concord/internal/num/matrix"
)

// roundLike rounds each column of x to the grid that the same column of like is on,
// if any. Ratings and counts make lumps, which are stable but are no clusters.
func roundLike(x, like matrix.Dense[float64]) {
	for j := range x.Cols {
		values := reference.Distinct(like, j)
		if step := gridStep(values, like.Rows); step > 0 {
			for i := range x.Rows {
				x.Row(i)[j] = values[0] + float64(step*math.Round((x.Row(i)[j]-values[0])/step))
			}
		}
	}
}

// gridStep returns the least gap between the distinct values of so many rows, if
// they repeat often and every gap is a multiple of it, and else 0. Under four
// values are as likely to be clusters as a grid.
func gridStep(distinct []float64, rows int) float64 {
	if len(distinct) < 4 || 2*len(distinct) > rows {
		return 0
	}
	step := reference.MinGap(distinct)
	for i, v := range distinct[1:] {
		if steps := (v - distinct[i]) / step; math.Abs(steps-math.Round(steps)) > 0.01 {
			return 0
		}
	}
	return step
}
