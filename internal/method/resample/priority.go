package resample

import (
	"math"
	"slices"
)

// ByPriority draws at most n rows, ascending, and the heavy ones for certain (Duffield,
// Lund and Thorup 2007). Each of them, at a weight of at least least, stands for the
// rest too. chance gives a row its random bits.
func ByPriority(weights []float64, n int, chance func(row int) uint64) (rows []int32, least float64) {
	var priorities []float64 // of rows
	prune := func() {
		least = slices.Sorted(slices.Values(priorities))[len(rows)-n-1]
		kept := 0
		for i, priority := range priorities {
			if priority > least {
				rows[kept], priorities[kept] = rows[i], priority
				kept++
			}
		}
		rows, priorities = rows[:kept], priorities[:kept]
	}
	for row, weight := range weights {
		if priority := weight * math.MaxUint64 / (float64(chance(row)) + 1); priority > least {
			if rows, priorities = append(rows, int32(row)), append(priorities, priority); len(rows) > 2*n {
				prune()
			}
		}
	}
	if len(rows) > n {
		prune()
	}
	return rows, least
}
