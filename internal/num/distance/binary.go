package distance

import (
	"context"
	"math/bits"

	"github.com/concord/concord/internal/num/matrix"
)

// A coefficient gives a distance as a fraction, from the number of features that
// are present (not 0) in both rows, in only one or the other, and in neither.
type coefficient func(both, first, second, neither int) (top, bottom int)

func matching(a, b, c, d int) (int, int)       { return b + c, a + b + c + d }
func jaccard(a, b, c, _ int) (int, int)        { return b + c, a + b + c }
func dice(a, b, c, _ int) (int, int)           { return b + c, 2*a + b + c }
func russellRao(a, b, c, d int) (int, int)     { return b + c + d, a + b + c + d }
func rogersTanimoto(a, b, c, d int) (int, int) { return 2 * (b + c), a + d + 2*(b+c) }
func sokalSneath(a, b, c, _ int) (int, int)    { return 2 * (b + c), a + 2*(b+c) }
func yule(a, b, c, d int) (int, int)           { return 2 * b * c, a*d + b*c }

// binary is the rule of a coefficient, with 0 for 0/0.
func binary(fraction coefficient) rule {
	return func(_ context.Context, x observations, _ Metric) (*Points, error) {
		return newPoints(x, func(rows matrix.Dense[float64]) filler {
			sets, counts := bitSets(rows)
			return rowwise(rows.Rows, func(d []float64, i, j int) {
				own, others := sets.Row(i), sets.Data[j*sets.Cols:]
				for b, count := range counts[j : j+len(d)] {
					both := 0
					for w, word := range own {
						both += bits.OnesCount64(word & others[b*len(own)+w])
					}
					top, bottom := fraction(both, counts[i]-both, count-both, rows.Cols-counts[i]-count+both)
					d[b] = float64(top) / float64(max(1, bottom))
				}
			})
		}), nil
	}
}

// bitSets returns the features present in each row, and their number.
func bitSets(x matrix.Dense[float64]) (sets matrix.Dense[uint64], counts []int) {
	sets, counts = matrix.New[uint64](x.Rows, (x.Cols+63)/64), make([]int, x.Rows)
	for i := range x.Rows {
		set := sets.Row(i)
		for f, v := range x.Row(i) {
			if v != 0 {
				set[f/64] |= 1 << (f % 64)
				counts[i]++
			}
		}
	}
	return sets, counts
}
