package resample

import (
	"math"
	"slices"
	"testing"

	"github.com/concord/concord/internal/core/random"
)

func TestByPriorityTakesTheHighest(t *testing.T) {
	weights, priorities := make([]float64, 1000), make([]float64, 1000)
	chance := func(row int) uint64 { return random.Mix(uint64(row + 1)) }
	for row := range weights {
		weights[row] = float64(1 + row%7*row%100)
		priorities[row] = weights[row] * math.MaxUint64 / (float64(chance(row)) + 1)
	}
	ascending := append([]float64{0}, slices.Sorted(slices.Values(priorities))...)
	for _, n := range []int{1, 30, 499, 999, 1000} {
		rows, least := ByPriority(weights, n, chance)
		if len(rows) != n || least != ascending[1000-n] || !slices.IsSorted(rows) || slices.ContainsFunc(rows, func(row int32) bool { return priorities[row] <= least }) {
			t.Errorf("for %d: %d rows above %g, want those above %g", n, len(rows), least, ascending[1000-n])
		}
	}
}
