package kmeans

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/matrix"
)

// frame takes float64 rows to (x − origin) · unit, which float32 holds well, and its square too.
type frame struct {
	origin []float64 // the median of some rows
	unit   float64   // a power of two
}

// framed returns a frame around origin that suits some rows, and those rows in it.
func framed(ctx context.Context, x matrix.Stream[float64], origin []float64) (frame, matrix.Dense[float32], error) {
	const minSize, maxSize, beyond = 0x1p-10, 0x1p48, 1e140
	f, points := frame{origin: origin, unit: 1}, matrix.New[float32](x.Rows, x.Cols)
	largest, err := f.fill(ctx, points, x)
	switch {
	case err != nil || largest == 0 || minSize <= largest && largest <= maxSize:
	case !(largest <= beyond):
		err = fault.Invalidf("values that differ by more than %v have no squared error", beyond)
	case largest < 1/beyond:
		err = fault.Invalidf("values that all differ by less than %v have no squared error; multiply the data by a large number", 1/beyond)
	default:
		_, exponent := math.Frexp(largest)
		f.unit = math.Ldexp(1, min(48-exponent, 500))
		_, err = f.fill(ctx, points, x)
	}
	return f, points, err
}

// firstRows returns enough of some rows, whose order is as good as random, to tell where they lie.
func firstRows(x matrix.Stream[float64]) matrix.Dense[float64] {
	rows := matrix.New[float64](min(x.Rows, 15), x.Cols)
	x.Read(rows, 0)
	return rows
}

// fill sets points to the rows of x, and returns the size of the largest value.
func (f frame) fill(ctx context.Context, points matrix.Dense[float32], x matrix.Stream[float64]) (float64, error) {
	size := max(16, 1<<18/x.Cols)
	largest := make([]float64, x.Rows/size+1)
	err := parallel.Spans(ctx, x.Rows, size, func(lo, hi int) {
		x.Blocks(1)(lo, hi, func(first int, block matrix.Dense[float64]) {
			largest[lo/size] = max(largest[lo/size], f.narrow(points.Span(first, first+block.Rows), block))
		})
	})
	return slices.Max(largest), err
}

// narrow sets points to rows, and returns the size of the largest value.
func (f frame) narrow(points matrix.Dense[float32], rows matrix.Dense[float64]) float64 {
	var most uint64 // floats from 0 up order as their bits do
	for at := 0; at < len(rows.Data); at += len(f.origin) {
		point, row := points.Data[at:][:len(f.origin)], rows.Data[at:][:len(f.origin)]
		for j, origin := range f.origin {
			v := (row[j] - origin) * f.unit
			point[j], most = float32(v), max(most, math.Float64bits(v)<<1)
		}
	}
	return math.Float64frombits(most >> 1)
}

// apply returns all rows of x in the frame. Values too large to square are clipped.
func (f frame) apply(x matrix.Dense[float64]) matrix.Dense[float32] {
	const maxSize = 0x1p52
	points := matrix.New[float32](x.Rows, x.Cols)
	f.narrow(points, x)
	for i, v := range points.Data {
		points.Data[i] = min(maxSize, max(-maxSize, v))
	}
	return points
}

// losesPrecision reports whether rounding the clusters' rows to float32 adds over 0.1% to their squared error.
func (f frame) losesPrecision(c Clusters) bool {
	const squaredPrecision, much = 0x1p-48, 1e-3
	rounding := 0.0
	for i, mass := range c.Masses {
		rounding += mass * matrix.SquaredDistance(c.Centroids.Row(i), f.origin) * squaredPrecision
	}
	total := matrix.Sum(c.Errors)
	return total > 0 && rounding > much*total
}
