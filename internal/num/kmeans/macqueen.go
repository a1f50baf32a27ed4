package kmeans

import "github.com/concord/concord/internal/num/matrix"

// StepByItem is a pass of MacQueen's updates: each point in turn goes to its
// nearest centroid, and both centroids move at once. It reports whether any
// label changed. Errors are then as each point met them, and only Start or a
// Seed can lead back to Step.
func (s *Solver) StepByItem() (changed bool) {
	s.means.update(s)
	s.refillEmpty()
	s.means.place(s.centroids, &s.bounds)
	all, closest := matrix.Count(s.centroids.Rows), make([]float32, s.centroids.Rows)
	var errors [lanes]float32
	var labels [lanes]int32
	for i, stale := 0, true; i < len(s.rows); i++ {
		lane := i % lanes
		if stale || lane == 0 {
			errors, stale = infinities, false
			s.tiles.Nearest(i/lanes, s.centroids, all, &errors, &labels, closest)
		}
		if from := s.means.counted[i]; labels[lane] != from && s.means.members[from] > 1 {
			s.means.transfer(i, labels[lane], s.point(i), s.weights[i])
			s.means.place(s.centroids, &s.bounds)
			stale, changed = true, true
		}
		s.labels[i], s.errors[i] = s.means.counted[i], errors[lane]
	}
	return changed
}
