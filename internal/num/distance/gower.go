package distance

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// gower is the mean, over the columns that both rows have, of |u − v| / range for
// a number and of [u ≠ v] for a category. Rows with no column in common are at 1.
func gower(ctx context.Context, rows observations, m Metric) (*Points, error) {
	x := rows.dense()
	lows, highs := slices.Repeat([]float64{math.Inf(1)}, x.Cols), slices.Repeat([]float64{math.Inf(-1)}, x.Cols)
	for i := range x.Rows {
		for f, v := range x.Row(i) {
			if !math.IsNaN(v) {
				lows[f], highs[f] = min(lows[f], v), max(highs[f], v)
			}
		}
	}
	// Numbers come to lie in [0, 1] and categories a whole number apart, so both
	// kinds of term are min(1, |u − v|).
	scaled, err := byRow(func(i int, row []float64) error {
		if !slices.ContainsFunc(row, func(v float64) bool { return !math.IsNaN(v) }) {
			return refuse(i, Whole, "has no values")
		}
		for f, v := range row {
			if category := f < len(m.Categorical) && m.Categorical[f]; !category && highs[f] > lows[f] {
				row[f] = (v - lows[f]) / (highs[f] - lows[f])
			}
		}
		return nil
	})(ctx, rows)
	if err != nil {
		return nil, err
	}
	return newPoints(inMemory(scaled), func(rows matrix.Dense[float64]) filler {
		if !slices.ContainsFunc(rows.Data, math.IsNaN) {
			return averaged(rows)
		}
		return combined(folder(kernel.CappedDifference, rows, rows), sharedColumns(rows), func(d, counts []float64) {
			for i, count := range counts {
				if count == 0 {
					d[i] = 1
				} else {
					d[i] /= count
				}
			}
		})
	}), nil
}

// sharedColumns counts the columns in which neither row has NaN.
func sharedColumns(x matrix.Dense[float64]) filler {
	zeros, ones := matrix.New[float64](x.Rows, x.Cols), matrix.New[float64](x.Rows, x.Cols)
	for i, v := range x.Data {
		zeros.Data[i], ones.Data[i] = v*0, v*0+1
	}
	return folder(kernel.CappedDifference, zeros, ones)
}
