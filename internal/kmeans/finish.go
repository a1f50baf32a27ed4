package kmeans

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/memory"
	"github.com/concord/concord/internal/parallel"
)

// finish labels every row and measures the clusters that have any weight.
func (f *fitter) finish(ctx context.Context, data Data, fit attempt, result *Result) (err error) {
	numbers, k := slices.Repeat([]int32{-1}, fit.centroids.Rows), 0
	ofDistinct := memory.Make[int32](len(f.rows))
	for i, label := range fit.labels {
		if label >= 0 {
			if numbers[label] < 0 {
				numbers[label] = int32(k)
				k++
			}
			label = numbers[label]
		}
		ofDistinct[f.rows[i]] = label
	}
	result.Labels = memory.Make[int32](data.X.Rows)
	const span = 1 << 14
	if err := parallel.Spans(ctx, data.X.Rows, span, func(lo, hi int) {
		for i, place := range data.Of[lo:hi] {
			result.Labels[lo+i] = ofDistinct[max(place, 0)] // a row without a place weighs nothing
		}
	}); err != nil {
		return err
	}
	if result.Centroids, _, err = centres(ctx, data.X, data.Weights, result.Labels, k); err != nil {
		return err
	}
	if err := parallel.Spans(ctx, data.X.Rows, span, func(lo, hi int) {
		for i, place := range data.Of[lo:hi] {
			if place < 0 {
				result.Labels[lo+i] = f.nearest(data.X, lo+i, result.Centroids)
			}
		}
	}); err != nil {
		return err
	}
	result.Errors, err = squaredErrors(ctx, data.X, result.Centroids, data.Weights, result.Labels)
	if exact := matrix.Sum(result.Errors) * f.frame.unit * f.frame.unit; fit.why == Stable {
		result.Rounded = math.Abs(exact-fit.squaredError) > 0.01*exact
	}
	return err
}

// nearest returns the cluster of a row that had no part in the fit.
func (f *fitter) nearest(x matrix.Stream[float64], row int, centroids matrix.Dense[float64]) (label int32) {
	x.Each(row, row+1, func(_ int, values []float64) {
		var square float64
		if label, square = nearestRow(centroids, values); f.Isodata.OutlierDistance > 0 && math.Sqrt(square) > f.Isodata.OutlierDistance {
			label = -1
		}
	})
	return label
}
