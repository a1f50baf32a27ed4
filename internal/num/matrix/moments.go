package matrix

import "math"

// MeanAndDeviation returns the mean of some values and their sample standard deviation, which is 0 for one value.
func MeanAndDeviation(values []float64) (mean, deviation float64) {
	mean = Sum(values) / float64(len(values))
	for _, value := range values {
		deviation += float64((value - mean) * (value - mean))
	}
	return mean, math.Sqrt(deviation / float64(max(1, len(values)-1)))
}
