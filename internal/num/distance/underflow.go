package distance

import (
	"math"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/num/matrix"
)

// Smallest bounds from below the largest difference in data that is squared, so that squares keep their digits.
const Smallest = 1e-140

// CheckSpread refuses data whose items all differ by so little that the squares would vanish.
func CheckSpread(spread float64) error {
	if spread > 0 && spread < Smallest {
		return fault.Invalidf("no item differs from the first by more than %.3g, and differences under %v cannot be squared; multiply the data by a large number", spread, Smallest)
	}
	return nil
}

// checkRowSpread is CheckSpread for observations. It stops at the first difference that is large enough.
func checkRowSpread(x observations) error {
	if x.Sparse != nil || x.Rows == 0 { // a float32 is never that small
		return nil
	}
	first, row := matrix.New[float64](1, x.Cols), matrix.New[float64](1, x.Cols)
	x.Read(first, 0)
	spread := 0.0
	for i := 1; i < x.Rows && spread < Smallest; i++ {
		x.Read(row, i)
		for f, v := range row.Data {
			spread = max(spread, math.Abs(v-first.Data[f]))
		}
	}
	return CheckSpread(spread)
}

// CheckSquares is CheckSpread for distances that are about to be squared.
func CheckSquares(source Source) error {
	spread := 0.0
	NewScanner(source).ScanUpper(Span{0, min(1, source.Len())}, func(_, _ int, d []float64) { spread = max(spread, slices.Max(d)) })
	return CheckSpread(spread)
}
