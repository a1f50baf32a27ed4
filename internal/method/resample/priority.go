package resample

import (
	"math"
	"slices"
)

// ByPriority is priority sampling (Duffield, Lund and Thorup 2007). A row's priority is its weight over a uniform
// number, whose bits chance gives. It returns the n rows of highest priority, ascending, and the next priority as the
// threshold. With weights of max(weight, threshold), the sample's sums are unbiased.
func ByPriority(weights []float64, n int, chance func(row int) uint64) (rows []int32, threshold float64) {
	var priorities []float64 // of rows
	prune := func() {
		threshold = slices.Sorted(slices.Values(priorities))[len(rows)-n-1]
		kept := 0
		for i, priority := range priorities {
			if priority > threshold {
				rows[kept], priorities[kept] = rows[i], priority
				kept++
			}
		}
		rows, priorities = rows[:kept], priorities[:kept]
	}
	for row, weight := range weights {
		if priority := weight * math.MaxUint64 / (float64(chance(row)) + 1); priority > threshold {
			rows, priorities = append(rows, int32(row)), append(priorities, priority)
			if len(rows) > 2*n {
				prune()
			}
		}
	}
	if len(rows) > n {
		prune()
	}
	return rows, threshold
}
