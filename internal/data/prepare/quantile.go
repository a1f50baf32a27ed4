package prepare

import "math"

// weighted is a value that counts weight times.
type weighted struct{ value, weight float64 }

// quantile returns the value below which a share q of the weight lies, or the
// middle of two values if the share falls between them. It reorders values, and
// returns 0 if there are none.
func quantile(values []weighted, q float64) float64 {
	if len(values) == 0 {
		return 0
	}
	target := 0.0
	for _, v := range values {
		target += v.weight
	}
	target *= q
	next := math.Inf(1) // the least value known to lie above those left
	for {
		pivot := values[len(values)/2].value
		lower, below := partition(values, func(v float64) bool { return v < pivot })
		if target <= below && lower > 0 {
			values, next = values[:lower], pivot
			continue
		}
		values = values[lower:]
		equal, at := partition(values, func(v float64) bool { return v <= pivot })
		values, target = values[equal:], target-below-at
		if target > 0 && len(values) > 0 {
			continue
		}
		if target == 0 {
			for _, v := range values {
				next = min(next, v.value)
			}
			if !math.IsInf(next, 1) {
				return pivot/2 + next/2
			}
		}
		return pivot
	}
}

// partition moves the values that pass to the front, and returns their number and weight.
func partition(values []weighted, passes func(float64) bool) (n int, weight float64) {
	for i, v := range values {
		values[i] = values[n]
		values[n] = v
		step := 0 // no branch depends on the data
		if passes(v.value) {
			step = 1
		}
		n += step
	}
	for _, v := range values[:n] {
		weight += v.weight
	}
	return n, weight
}
