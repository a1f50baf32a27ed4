package distance

import (
	"context"
	"math"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// minkowski is (Σ|u − v|^p)^(1/p). Differences are taken relative to the largest,
// so that no power overflows or vanishes.
func minkowski(ctx context.Context, x observations, m Metric) (*Points, error) {
	switch m.P {
	case 0, 2:
		return euclidean(ctx, x, m)
	case 1:
		return rules()["cityblock"](ctx, x, m)
	case math.Inf(1):
		return rules()["chebyshev"](ctx, x, m)
	}
	const largestGrowth = 500 // bits by which a distance may exceed the largest difference
	tables, p := logTables(), m.P
	if tables.log2(float64(x.Cols))/p > largestGrowth {
		return nil, fault.Invalidf("p = %v is so small that distances over %d features overflow", p, x.Cols)
	}
	return newPoints(x, func(rows matrix.Dense[float64]) filler {
		largest := folder(kernel.LargestDifference, rows, rows)
		scale := rowwise(rows.Rows, func(d []float64, i, j int) {
			for b, top := range d {
				if top >= smallestNormal {
					sum := tables.sumOfPowers(rows.Row(i), rows.Row(j+b), top, p)
					d[b] = top * tables.exp2(tables.log2(sum)/p)
				}
			}
		})
		return func(tile matrix.Dense[float64], row, col int) {
			largest(tile, row, col)
			scale(tile, row, col)
		}
	}), nil
}

const smallestNormal = 0x1p-1022

// sumOfPowers returns Σ(|u − v|/top)^p.
func (t *powerTables) sumOfPowers(u, v []float64, top, p float64) (sum float64) {
	const negligible = -100
	v = v[:len(u)]
	if p <= 8 && p == math.Trunc(p) {
		for f, value := range u {
			share := math.Abs(value-v[f]) / top
			power := share
			for range int(p) - 1 {
				power *= share
			}
			sum += power
		}
		return sum
	}
	// Two short loops overlap better in the processor than one long one.
	var logs [32]float64
	for logTop := t.log2(top); len(u) > 0; {
		count, piece := 0, min(len(u), len(logs))
		for f, value := range u[:piece] {
			gap := math.Abs(value - v[f])
			logs[count%len(logs)] = p * (t.log2(gap) - logTop)
			if gap != 0 {
				count++
			}
		}
		for _, y := range logs[:count] {
			if y > negligible {
				sum += t.exp2(y)
			}
		}
		u, v = u[piece:], v[piece:]
	}
	return sum
}
