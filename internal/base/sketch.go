package base

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/distance"
	"github.com/concord/concord/internal/matrix"
)

// Sketch returns coordinates that tell near from far, for ordering the parts that
// no run joins. Without Points, they are the distances to a few far-flung items.
func (s Space) Sketch(ctx context.Context) (_ matrix.Dense[float32], err error) {
	const mostLandmarks = 32
	var source distance.Source = s.Distances
	if s.Points.Rows > 0 {
		return s.Points, nil
	} else if s.Distances.N == 0 {
		if source, err = distance.Measure(ctx, s.Observations, s.Metric); err != nil {
			return matrix.Dense[float32]{}, err
		}
	}
	n, scanner := source.Len(), distance.NewScanner(source)
	sketch, nearest := matrix.New[float64](n, min(n, mostLandmarks)), slices.Repeat([]float64{math.Inf(1)}, n)
	for landmark := range sketch.Cols {
		farthest := slices.Index(nearest, slices.Max(nearest))
		scanner.Scan(distance.Span{Lo: farthest, Hi: farthest + 1}, distance.Span{Hi: n}, func(_, first int, distances []float64) {
			for j, d := range distances {
				sketch.Row(first + j)[landmark], nearest[first+j] = d, min(d, nearest[first+j])
			}
		})
	}
	largest := max(slices.Max(sketch.Data), math.SmallestNonzeroFloat64) // float32 must hold them
	for i := range sketch.Data {
		sketch.Data[i] /= largest
	}
	return matrix.Convert[float32](sketch), nil
}
