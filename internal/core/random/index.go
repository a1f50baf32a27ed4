package random

import "math/rand/v2"

// Index draws an index in proportion to its weight, or 0 if all weights are 0.
func Index(r *rand.Rand, weights []float64) int {
	total := 0.0
	for _, weight := range weights {
		total += weight
	}
	last, target := 0, float64(total*r.Float64())
	for i, weight := range weights {
		if weight > 0 {
			last = i
			target -= weight
			if target < 0 {
				break
			}
		}
	}
	return last
}
