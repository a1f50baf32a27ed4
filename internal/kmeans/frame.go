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

// framed returns a frame that suits the distinct rows, and those rows in it.
func framed(ctx context.Context, data Data, origin []float64) (frame, matrix.Dense[float32], error) {
	const least, most, beyond = 0x1p-10, 0x1p48, 1e140
	f := frame{origin: origin, unit: 1}
	points := matrix.New[float32](len(data.Distinct), data.X.Cols)
	largest, err := f.fill(ctx, points, data)
	switch {
	case err != nil || largest == 0 || least <= largest && largest <= most:
	case !(largest <= beyond):
		err = fault.Invalidf("values that differ by more than %v have no squared error", beyond)
	default:
		_, exponent := math.Frexp(largest)
		f.unit = math.Ldexp(1, min(48-exponent, 500))
		_, err = f.fill(ctx, points, data)
	}
	return f, points, err
}

func medians(data Data) []float64 {
	rows := matrix.New[float64](min(len(data.Distinct), 31), data.X.Cols)
	for i := range rows.Rows {
		data.X.Read(rows.Span(i, i+1), int(data.Distinct[i]))
	}
	origin, values := make([]float64, rows.Cols), make([]float64, rows.Rows)
	for j := range origin {
		for i := range values {
			values[i] = rows.Row(i)[j]
		}
		slices.Sort(values)
		origin[j] = values[len(values)/2]
	}
	return origin
}

// fill sets points to the distinct rows, and returns the size of the largest value.
// It reads in order and writes out of order, which waits less for memory than the reverse.
func (f frame) fill(ctx context.Context, points matrix.Dense[float32], data Data) (float64, error) {
	size := max(64, 1<<18/points.Cols)
	largest := make([]uint64, data.X.Rows/size+1) // floats from 0 up order as their bits do
	copies := len(data.Distinct) < data.X.Rows
	err := parallel.Spans(ctx, data.X.Rows, size, func(lo, hi int) {
		var most uint64
		data.X.Each(lo, hi, func(i int, row []float64) {
			place := data.Of[i]
			if place < 0 || copies && int(data.Distinct[place]) != i {
				return
			}
			point, row, bits := points.Row(int(place))[:len(f.origin)], row[:len(f.origin)], most
			for j, origin := range f.origin {
				v := (row[j] - origin) * f.unit
				point[j], bits = float32(v), max(bits, math.Float64bits(v)<<1)
			}
			most = bits
		})
		largest[lo/size] = most >> 1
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
