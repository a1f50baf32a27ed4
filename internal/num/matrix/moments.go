package matrix

import (
	"math"
	"slices"
)

// MeanAndDeviation returns the mean of some values and their sample standard deviation, which is 0 for one value.
func MeanAndDeviation(values []float64) (mean, deviation float64) {
	mean = Sum(values) / float64(len(values))
	for _, value := range values {
		deviation += float64((value - mean) * (value - mean))
	}
	return mean, math.Sqrt(deviation / float64(max(1, len(values)-1)))
}

// Medians returns the median of each column: the upper one, for an even number of rows.
func Medians(m Dense[float64]) []float64 {
	medians, column := make([]float64, m.Cols), make([]float64, m.Rows)
	for j := range medians {
		for i := range column {
			column[i] = m.Row(i)[j]
		}
		slices.Sort(column)
		medians[j] = column[len(column)/2]
	}
	return medians
}

// WeightAt returns weights[i], or 1 if weights is nil.
func WeightAt(weights []float64, i int) float64 {
	if weights == nil {
		return 1
	}
	return weights[i]
}
