package distance

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/matrix"
)

// A transform returns new rows, to be compared in place of x.
type transform func(ctx context.Context, x observations) (matrix.Dense[float64], error)

// A rowChange works on row i in place, or refuses it.
type rowChange func(i int, row []float64) error

func byRow(change rowChange) transform {
	return func(ctx context.Context, x observations) (matrix.Dense[float64], error) {
		y := matrix.New[float64](x.Rows, x.Cols)
		return y, x.each(ctx, func(i int, row []float64) error {
			copy(y.Row(i), row)
			return change(i, y.Row(i))
		})
	}
}

// direction scales a row to length √½. The squared distance between two rows is
// then 1 − cos, and unlike that difference it is never negative.
func direction(i int, row []float64) error {
	if !setLength(row, math.Sqrt2/2) {
		return refuse(i, Whole, "is all zeros, so it has no cosine with other rows")
	}
	return nil
}

// centredDirection does the same for 1 − Pearson's correlation.
func centredDirection(i int, row []float64) error {
	centre(row)
	if !setLength(row, math.Sqrt2/2) {
		return refuse(i, Whole, "is constant, so it has no correlation with other rows")
	}
	return nil
}

// rankDirection does the same for 1 − Spearman's correlation.
func rankDirection(i int, row []float64) error {
	rank(row)
	return centredDirection(i, row)
}

// rank replaces values by their ranks; equal values share the mean of theirs.
func rank(values []float64) {
	type entry struct {
		value float64
		at    int
	}
	sorted := make([]entry, len(values))
	for i, v := range values {
		sorted[i] = entry{v, i}
	}
	slices.SortFunc(sorted, func(a, b entry) int { return cmp.Compare(a.value, b.value) })
	for lo, hi := 0, 0; lo < len(sorted); lo = hi {
		for hi < len(sorted) && sorted[hi].value == sorted[lo].value {
			hi++
		}
		for _, e := range sorted[lo:hi] {
			values[e.at] = float64(lo+hi+1) / 2
		}
	}
}

// centre subtracts the mean. Equal values become exactly 0.
func centre(values []float64) {
	first, sum := values[0], 0.0
	for i := range values {
		values[i] -= first
		sum += values[i]
	}
	floats.AddConst(-sum/float64(len(values)), values)
}

// setLength scales a vector to the given length, unless it is zero.
func setLength(v []float64, length float64) bool {
	largest, square := 0.0, 0.0
	for _, value := range v {
		if size := math.Abs(value); size > largest {
			largest = size
		}
	}
	if largest == 0 {
		return false
	}
	for i := range v {
		v[i] /= largest // so that no square underflows, and parallel rows become equal
		square += v[i] * v[i]
	}
	floats.Scale(length/math.Sqrt(square), v)
	return true
}

// coded replaces the values of each column by whole numbers, equal where they were equal.
func coded(ctx context.Context, rows observations) (matrix.Dense[float64], error) {
	x := rows.dense()
	if !slices.ContainsFunc(x.Data, func(v float64) bool { return v != math.Trunc(v) }) {
		return x, nil
	}
	columns := x.Transposed()
	err := parallel.With(ctx, columns.Rows, func() func(int) error {
		codes := map[float64]float64{}
		return func(f int) error {
			clear(codes)
			column := columns.Row(f)
			for i, v := range column {
				code, seen := codes[v]
				if !seen {
					code, codes[v] = float64(i), float64(i)
				}
				column[i] = code
			}
			return nil
		}
	})
	return columns.Transposed(), err
}

// standardized gives each column a sample variance of 1. A constant column becomes 0.
func standardized(ctx context.Context, x observations) (matrix.Dense[float64], error) {
	columns, err := standardColumns(ctx, x)
	return columns.Transposed(), err
}

func standardColumns(ctx context.Context, x observations) (matrix.Dense[float64], error) {
	columns := x.dense().Transposed()
	return columns, parallel.For(ctx, columns.Rows, func(f int) {
		centre(columns.Row(f))
		setLength(columns.Row(f), math.Sqrt(float64(x.Rows-1)))
	})
}

// whitened makes the sample covariance the identity, by modified Gram-Schmidt on the columns.
func whitened(ctx context.Context, x observations) (none matrix.Dense[float64], err error) {
	const minOwnVariance = 1e-20 // of a column's 1, once the earlier columns are taken out
	if x.Rows <= x.Cols {
		return none, fault.Invalidf("the mahalanobis metric needs more items than features, but the data has %d items and %d features", x.Rows, x.Cols)
	}
	columns, err := standardColumns(ctx, x)
	degrees := float64(x.Rows - 1)
	for f := 0; f < x.Cols && err == nil; f++ {
		axis := columns.Row(f)
		if matrix.Dot(axis, axis) < minOwnVariance*degrees {
			return none, refuse(Whole, f, "is constant or follows from the columns before it, so the mahalanobis metric has no inverse covariance")
		}
		setLength(axis, math.Sqrt(degrees))
		err = parallel.For(ctx, x.Cols-f-1, func(later int) {
			column := columns.Row(f + 1 + later)
			along := matrix.Dot(column, axis) / degrees
			for i, v := range axis {
				column[i] -= along * v
			}
		})
	}
	return columns.Transposed(), err
}
