package distance

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// brayCurtis is Σ|u − v| / Σ|u + v|.
func brayCurtis(_ context.Context, rows observations, _ Metric) (*Points, error) {
	x := rows.dense()
	if err := refuseOpposites(x); err != nil {
		return nil, err
	}
	return newPoints(inMemory(x), func(rows matrix.Dense[float64]) filler {
		return quotient(folder(kernel.AbsoluteDifference, rows, rows), folder(kernel.AbsoluteDifference, rows, negated(rows)))
	}), nil
}

func negated(x matrix.Dense[float64]) matrix.Dense[float64] {
	y := matrix.New[float64](x.Rows, x.Cols)
	for i, v := range x.Data {
		y.Data[i] = 0 - v // never −0
	}
	return y
}

// refuseOpposites looks for two rows, not all zeros, whose sum is zero.
func refuseOpposites(x matrix.Dense[float64]) error {
	if !slices.ContainsFunc(x.Data, func(v float64) bool { return v < 0 }) {
		return nil
	}
	opposites := negated(x)
	plain, seen := negated(opposites), map[string]int{}
	for i := range x.Rows {
		if slices.Equal(plain.Row(i), opposites.Row(i)) {
			continue
		}
		if j, ok := seen[string(packed.Bytes(opposites.Row(i)))]; ok {
			return refuse(i, Whole, "is the negative of item %d, so their braycurtis distance divides by zero", j+1)
		}
		seen[string(packed.Bytes(plain.Row(i)))] = i
	}
	return nil
}

// jensenShannon is √(H((p+q)/2) − (H(p) + H(q))/2), for the entropy H in nats
// and rows p and q scaled to sum to 1.
func jensenShannon(ctx context.Context, x observations, _ Metric) (*Points, error) {
	halves, err := byRow(func(i int, row []float64) error {
		sum := 0.0
		for f, v := range row {
			if v < 0 {
				return refuse(i, f, "is %v, and the jensenshannon metric takes no negative values", v)
			}
			sum += v
		}
		if sum == 0 {
			return refuse(i, Whole, "is all zeros, so the jensenshannon metric cannot scale it to sum to 1")
		}
		for f := range row {
			row[f] /= 2 * sum
		}
		return nil
	})(ctx, x)
	if err != nil {
		return nil, err
	}
	tables := logTables()
	return newPoints(inMemory(halves), func(rows matrix.Dense[float64]) filler {
		own := make([]float64, rows.Rows)
		for i := range own {
			own[i] = tables.entropyOfSum(rows.Row(i), rows.Row(i))
		}
		return rowwise(rows.Rows, func(d []float64, i, j int) {
			for b := range d {
				bits := tables.entropyOfSum(rows.Row(i), rows.Row(j+b)) - (own[i]+own[j+b])/2
				d[b] = math.Sqrt(max(0, bits) * math.Ln2)
			}
		})
	}), nil
}
