package kmeans

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/fault"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/parallel"
)

// frame takes float64 rows to (x − origin) · unit, which float32 holds well, and its square too.
type frame struct {
	origin []float64 // the median of some rows
	unit   float64   // a power of two
}

// framed returns a frame that suits the given rows of x, and those rows in it.
func framed(ctx context.Context, x matrix.Dense[float64], rows []int32) (frame, matrix.Dense[float32], error) {
	const least, most, beyond = 0x1p-10, 0x1p48, 1e140
	f := frame{origin: medians(x, rows), unit: 1}
	points := matrix.New[float32](len(rows), x.Cols)
	largest, err := f.fill(ctx, points, x, rows)
	switch {
	case err != nil || largest == 0 || least <= largest && largest <= most:
	case !(largest <= beyond):
		err = fault.Invalidf("values that differ by more than %v have no squared error", beyond)
	default:
		_, exponent := math.Frexp(largest)
		f.unit = math.Ldexp(1, min(48-exponent, 500))
		_, err = f.fill(ctx, points, x, rows)
	}
	return f, points, err
}

func medians(x matrix.Dense[float64], rows []int32) []float64 {
	origin, values := make([]float64, x.Cols), make([]float64, min(len(rows), 31))
	for j := range origin {
		for i := range values {
			values[i] = x.Row(int(rows[i*len(rows)/len(values)]))[j]
		}
		slices.Sort(values)
		origin[j] = values[len(values)/2]
	}
	return origin
}

// fill sets points to the given rows of x, and returns the size of the largest value.
func (f frame) fill(ctx context.Context, points matrix.Dense[float32], x matrix.Dense[float64], rows []int32) (float64, error) {
	size := max(1, 1<<16/x.Cols)
	largest := make([]uint64, len(rows)/size+1) // floats from 0 up order as their bits do
	err := parallel.Spans(ctx, len(rows), size, func(lo, hi int) {
		var bits uint64
		for i := lo; i < hi; i++ {
			point, row := points.Row(i)[:len(f.origin)], x.Row(int(rows[i]))[:len(f.origin)]
			for j, origin := range f.origin {
				v := (row[j] - origin) * f.unit
				point[j], bits = float32(v), max(bits, math.Float64bits(v)<<1)
			}
		}
		largest[lo/size] = bits >> 1
	})
	return math.Float64frombits(slices.Max(largest)), err
}

// apply returns all rows of x in the frame. One too far away to square is drawn in.
func (f frame) apply(x matrix.Dense[float64]) matrix.Dense[float32] {
	const most = 0x1p52
	points := matrix.New[float32](x.Rows, x.Cols)
	for i, v := range x.Data {
		points.Data[i] = float32(min(most, max(-most, (v-f.origin[i%x.Cols])*f.unit)))
	}
	return points
}
