package reference

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/concord/concord/internal/num/matrix"
)

// sortedColumn returns a column's values in every step-th row, ascending and without NaN.
func sortedColumn[T float32 | float64](x matrix.Dense[T], column, step int) []float64 {
	values := make([]float64, 0, x.Rows/step+1)
	for i := 0; i < x.Rows; i += step {
		if v := float64(x.Row(i)[column]); !math.IsNaN(v) {
			values = append(values, v)
		}
	}
	slices.Sort(values)
	return values
}

// Distinct returns the distinct values of a column, ascending.
func Distinct[T float32 | float64](x matrix.Dense[T], column int) []float64 {
	return slices.Compact(sortedColumn(x, column, 1))
}

// MinGap returns the smallest difference between successive values.
func MinGap(ascending []float64) float64 {
	gap := math.Inf(1)
	for i, v := range ascending[1:] {
		gap = min(gap, v-ascending[i])
	}
	return gap
}

// Coarse reports whether rows can be equal by chance: in every column, the distinct rows share values or fill a grid.
func Coarse[T float32 | float64](x matrix.Dense[T]) bool {
	for j := range x.Cols {
		values := Distinct(x, j)
		if 2*len(values) > x.Rows && values[len(values)-1]-values[0] > 2*float64(len(values))*MinGap(values) {
			return false
		}
	}
	return true
}

// Crowded reports whether distinct rows are Coarse, and so many that chance alone would make copies of
// them: n · Π over the columns of the chance that two values are equal is at least a quarter.
func Crowded(x matrix.Dense[float32]) bool {
	if !Coarse(x) {
		return false
	}
	n := float64(x.Rows)
	expected := n
	for j := range x.Cols {
		expected *= (2*float64(tiedPairs(sortedColumn(x, j, 1))) + n) / (n * n)
	}
	return expected >= 0.25
}

// tiedPairs returns the number of pairs of equal values.
func tiedPairs(ascending []float64) (pairs int) {
	run := 0
	for i := 1; i < len(ascending); i++ {
		run++
		if ascending[i] != ascending[i-1] {
			run = 0
		}
		pairs += run
	}
	return pairs
}

// discrete reports whether two of some values are equal at least one time in fifty, as counts, ratings and flags are.
func discrete(ascending []float64) bool {
	const chance = 0.02
	n, pairs := float64(len(ascending)), tiedPairs(ascending)
	return pairs > 2 && float64(pairs) >= chance*n*(n-1)/2
}

// Dither spreads the values of discrete columns evenly over the steps between them, so
// that a step is no gap in the density. It returns x itself if there is no such column.
func Dither(x matrix.Dense[float32], r *rand.Rand) matrix.Dense[float32] {
	const rowsSeen = 256
	dithered, copied := x, false
	for j := range x.Cols {
		if !discrete(sortedColumn(x, j, 1+x.Rows/rowsSeen)) {
			continue
		}
		values := Distinct(x, j)
		if len(values) < 2 {
			continue
		}
		if !copied {
			dithered.Data, copied = slices.Clone(x.Data), true
		}
		steps := stepsBetween(values)
		for i := range x.Rows {
			v := &dithered.Row(i)[j]
			at, _ := slices.BinarySearch(values, float64(*v))
			below, above := steps[max(at-1, 0)]/2, steps[min(at, len(steps)-1)]/2
			*v += float32(float64((below+above)*r.Float64()) - below)
		}
	}
	return dithered
}

// stepsBetween returns the gaps between distinct values. One that is over four times as wide
// as those beside it is real, and only that much of it is a step: the logs of 0, 1, 2, … are within that.
func stepsBetween(ascending []float64) []float64 {
	const widest = 4
	gap := func(i int) float64 {
		if i < 0 || i+1 >= len(ascending) {
			return 0
		}
		return ascending[i+1] - ascending[i]
	}
	steps := make([]float64, len(ascending)-1)
	for i := range steps {
		steps[i] = gap(i)
		if beside := max(gap(i-1), gap(i+1)); beside > 0 {
			steps[i] = min(steps[i], widest*beside)
		}
	}
	return steps
}
