package kmeans

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/matrix"
)

// Result is a partition. Its clusters are computed from its labels, and none is empty.
type Result struct {
	Clusters
	Labels   []int32 // by row; -1 for an outlier
	Steps    int
	Stopped  string
	Restarts int
	// Rounded says that float32, in which the search works, hid part of the clusters' spread.
	Rounded bool
}

// dropEmpty renumbers the clusters that have any weight. Rows of the others get -1.
func (r *Result) dropEmpty() {
	if !slices.Contains(r.Masses, 0) {
		return
	}
	numbers := slices.Repeat([]int32{-1}, len(r.Masses))
	kept := slices.DeleteFunc(matrix.Count(len(r.Masses)), func(c int32) bool { return r.Masses[c] == 0 })
	for number, c := range kept {
		numbers[c] = int32(number)
	}
	r.Clusters = Clusters{r.Centroids.Select(kept), matrix.Pick(r.Masses, kept), matrix.Pick(r.Errors, kept)}
	for i, label := range r.Labels {
		if label >= 0 {
			r.Labels[i] = numbers[label]
		}
	}
}

// labelWeightless gives each row of weight 0 its nearest centroid, unless that is
// farther than a reach that is not 0.
func (r *Result) labelWeightless(ctx context.Context, x matrix.Stream[float64], weights []float64, reach float64) error {
	return parallel.Spans(ctx, len(weights), 1024, func(lo, hi int) {
		row := matrix.New[float64](1, x.Cols)
		for i := lo; i < hi; i++ {
			if weights[i] > 0 {
				continue
			}
			x.Read(row, i)
			var square float64
			r.Labels[i], square = nearestRow(r.Centroids, row.Data)
			if reach > 0 && math.Sqrt(square) > reach {
				r.Labels[i] = -1
			}
		}
	})
}

// nearestRow returns the first of the rows nearest to x, and its squared distance.
func nearestRow(rows matrix.Dense[float64], x []float64) (nearest int32, least float64) {
	least = math.Inf(1)
	for c := range rows.Rows {
		if square := matrix.SquaredDistance(x, rows.Row(c)); square < least {
			nearest, least = int32(c), square
		}
	}
	return nearest, least
}
