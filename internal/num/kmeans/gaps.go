package kmeans

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/num/matrix"
)

// search partitions rows in float32: its own or, if it is given them, the same rows moved.
type search func(moved *matrix.Stream[float64], o Options) (*Result, error)

// withNarrowedGaps runs a search and, if its clusters lie so far apart that float32 hid
// what is within them, runs it again with the gaps between them made narrower.
//
// In a partition with squared error e, no row of weight w lies farther than √(e/w)
// from its centroid. So no partition as good as the first bridges a gap of several
// times that, and narrowing it changes the error of none of them.
func withNarrowedGaps(ctx context.Context, x matrix.Stream[float64], weights []float64, o Options, run search) (*Result, error) {
	first, err := run(nil, o)
	if err != nil || !first.Rounded || o.Isodata != (Isodata{}) || o.Spacing > 0 { // their limits are distances
		return first, err
	}
	lightest := math.Inf(1)
	for i := range max(1, len(weights)) {
		if weight := matrix.WeightAt(weights, i); weight > 0 {
			lightest = min(lightest, weight)
		}
	}
	near := narrowGaps(first.Centroids, 8*math.Sqrt(matrix.Sum(first.Errors)/lightest))
	shift := func(row []float64, cluster int32) {
		from, to := first.Centroids.Row(int(cluster)), near.Row(int(cluster))
		for j, v := range row {
			row[j] = v - from[j] + to[j]
		}
	}
	o.Centroids.Data = slices.Clone(o.Centroids.Data)
	for c := range o.Centroids.Rows {
		cluster, _ := nearestRow(first.Centroids, o.Centroids.Row(c))
		shift(o.Centroids.Row(c), cluster)
	}
	second, err := run(&matrix.Stream[float64]{Rows: x.Rows, Cols: x.Cols, Read: func(dst matrix.Dense[float64], lo int) {
		x.Read(dst, lo)
		for i, cluster := range first.Labels[lo:][:dst.Rows] {
			shift(dst.Row(i), cluster)
		}
	}}, o)
	if err != nil {
		return nil, err
	}
	if second.Clusters, err = measure(ctx, x, weights, second.Labels, len(second.Masses)); err != nil {
		return nil, err
	}
	if matrix.Sum(second.Errors) >= matrix.Sum(first.Errors) {
		first.Rounded = second.Rounded
		return first, nil
	}
	return second, second.labelWeightless(ctx, x, weights, 0)
}

// narrowGaps moves points together until, in each feature, no gap between them is over widest.
func narrowGaps(points matrix.Dense[float64], widest float64) matrix.Dense[float64] {
	near, order := matrix.New[float64](points.Rows, points.Cols), matrix.Count(points.Rows)
	for j := range points.Cols {
		at := func(i int32) float64 { return points.Row(int(i))[j] }
		slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(at(a), at(b)) })
		place := 0.0
		for rank, i := range order[1:] {
			place += min(at(i)-at(order[rank]), widest)
			near.Row(int(i))[j] = place
		}
	}
	return near
}
