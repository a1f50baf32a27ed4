package kmeans

import (
	"context"
	"math"
	"slices"
)

// Refine takes Lloyd steps until no label changes, or at most the given number.
func (s *Solver) Refine(ctx context.Context, steps int) error {
	for range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !s.Step() {
			break
		}
	}
	return nil
}

// Step moves each centroid to the weighted mean of its points, and then gives
// each point its nearest centroid. It reports whether any label changed.
func (s *Solver) Step() bool {
	s.means.update(s)
	s.refillEmpty()
	s.means.place(s.centroids, &s.bounds)
	s.eachSpan(func(lo, hi int) {
		var candidates []int32
		closest := make([]float32, s.centroids.Rows)
		for t := lo; t < hi; t++ {
			errors, labels := s.tileErrors(t), s.tileLabels(t)
			candidates = s.bounds.candidates(candidates[:0], t, s.centroids.Rows, labels, errors)
			*errors = infinities
			s.tiles.Nearest(t, s.centroids, candidates, errors, labels, closest)
			s.bounds.record(t, candidates, closest)
		}
	})
	return !slices.Equal(s.Labels(), s.means.counted)
}

var infinities = [lanes]float32(slices.Repeat([]float32{float32(math.Inf(1))}, lanes))

// refillEmpty gives each empty cluster the point that adds most to the error, from
// among those that are not alone in their own.
func (s *Solver) refillEmpty() {
	for c := range s.centroids.Rows {
		if s.means.members[c] > 0 {
			continue
		}
		worst, most := -1, 0.0
		for i, from := range s.means.counted {
			if cost := s.weights[i] * float64(s.errors[i]); cost > most && s.means.members[from] > 1 {
				worst, most = i, cost
			}
		}
		if worst < 0 {
			return
		}
		s.means.transfer(worst, int32(c), s.point(worst), s.weights[worst])
	}
}
