package kmeans

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/matrix"
)

// sampleSize returns how many points are enough to find k centroids roughly.
func sampleSize(k int) int { return max(1<<14, 200*k) }

// startFromSample starts from the best fit to a sample, so that few steps need
// every point. Points that prove to matter singly, such as those of a small, far
// cluster, join the sample, and it is fitted again. Ranks gives the points an order
// that is as good as random, or is nil if theirs is.
func (f *fitter) startFromSample(ctx context.Context, data Data, ranks []int32) (restarts int, err error) {
	const rounds, missedShare = 3, 0.002
	size := sampleSize(f.K)
	certain := make([]bool, len(f.rows))
	markHeavy(certain, size, func(i int) float64 { return f.weights[i] })
	for range rounds {
		sample := &fitter{Options: f.Options, frame: f.frame, solver: Solver{Parallel: true}}
		sample.Stop.Target = 0
		rows, weights := f.sample(certain, ranks, size)
		sample.points = f.points.Select(rows)
		if err := sample.load(ctx, weights); err != nil {
			return 0, err
		}
		if f.Restarts == 0 { // a few starts cost less than one would on every point
			sample.Restarts = max(sample.affordableRestarts(), min(4, len(f.rows)/size))
		}
		var best attempt
		if best, restarts, err = sample.compete(ctx, data); err != nil {
			return 0, err
		}
		f.solver.Start(best.centroids)
		errors := f.solver.Errors()
		if markHeavy(certain, size, func(i int) float64 { return f.weights[i] * float64(errors[i]) }) < missedShare {
			break
		}
	}
	return restarts, nil
}

// markHeavy marks the points that each hold more of the total cost than a point of
// the sample should, and returns the share of those that it marked anew.
func markHeavy(marks []bool, size int, cost func(i int) float64) (share float64) {
	total := 0.0
	for i := range marks {
		total += cost(i)
	}
	for i, marked := range marks {
		if own := cost(i); own > 2*total/float64(size) && !marked {
			marks[i], share = true, share+own/total
		}
	}
	return share
}

// sample returns the certain points as they are, and the first points by rank with
// the weight of all the others.
func (f *fitter) sample(certain []bool, ranks []int32, size int) (rows []int32, weights []float64) {
	rank := func(row int32) int {
		if ranks != nil {
			row = ranks[row]
		}
		return int(row)
	}
	var places []int32
	var drawn, all float64
	for i, row := range f.rows {
		if certain[i] || rank(row) < size {
			places = append(places, int32(i))
		}
		if !certain[i] {
			if all += f.weights[i]; rank(row) < size {
				drawn += f.weights[i]
			}
		}
	}
	slices.SortFunc(places, func(a, b int32) int { return rank(f.rows[a]) - rank(f.rows[b]) })
	weights = matrix.Pick(f.weights, places)
	for j, i := range places {
		if !certain[i] {
			weights[j] *= all / drawn
		}
	}
	return matrix.Pick(f.rows, places), weights
}
