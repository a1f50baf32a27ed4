package kmeans

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// The ways to start, besides Seed and Start. Each needs k ≤ the number of points.

// SeedRandom starts from k points, all equally likely (Floyd's sampling).
func (s *Solver) SeedRandom(k int, r *rand.Rand) {
	s.reset(k)
	taken := make(map[int]bool, k)
	for last := len(s.rows) - k; last < len(s.rows); last++ {
		i := r.IntN(last + 1)
		if taken[i] {
			i = last
		}
		taken[i] = true
		s.place(i)
	}
	s.offer(0)
}

// SeedFirst starts from the first k points.
func (s *Solver) SeedFirst(k int) { s.Start(s.points.Select(s.rows[:k])) }

// SeedFarthest starts from the point farthest from the mean, and then again and
// again from the point farthest from those taken.
func (s *Solver) SeedFarthest(k int) {
	s.Start(s.mean())
	next := s.farthest()
	for s.reset(k); s.centroids.Rows < k && s.errors[next] > 0; next = s.farthest() {
		s.place(next)
		s.offer(s.centroids.Rows - 1)
	}
}

// SeedSpaced starts from the mean, and then from each point, in order, that is at
// least spacing from all taken, until there are k or the points run out. With a
// spacing of 0, it is half the farthest point's distance, anew for each pass.
func (s *Solver) SeedSpaced(k int, spacing float64) {
	mean := s.mean()
	s.reset(k)
	s.centroids.Data, s.centroids.Rows = append(s.centroids.Data, mean.Data...), 1
	s.offer(0)
	pass := func(minSquare float64) {
		for i := 0; i < len(s.rows) && s.centroids.Rows < k; i++ {
			if square := float64(s.errors[i]); square > 0 && square >= minSquare {
				s.place(i)
				s.offer(s.centroids.Rows - 1)
			}
		}
	}
	if spacing > 0 {
		pass(spacing * spacing)
		return
	}
	for s.centroids.Rows < k && s.errors[s.farthest()] > 0 {
		pass(float64(s.errors[s.farthest()]) / 4)
	}
}

// SeedMerged starts from the k clusters of Ward's tree. Its leaves are the
// points or, if there are more of them than groups, that many small clusters.
func (s *Solver) SeedMerged(ctx context.Context, k, groups int, r *rand.Rand) error {
	if groups <= k {
		s.Seed(k, r)
		return nil
	}
	leaves, weights := s.leaves(groups, r)
	tree, err := hierarchy.Link(ctx, condensed(leaves), hierarchy.Ward, weights)
	if err != nil {
		return err
	}
	k = min(k, leaves.Rows)
	s.Start(Means(leaves, weights, tree.Cut(k), k))
	return nil
}

func (s *Solver) leaves(groups int, r *rand.Rand) (leaves matrix.Dense[float32], weights []float64) {
	if len(s.rows) <= groups {
		return s.points.Select(s.rows), s.weights
	}
	s.Seed(groups, r)
	s.Step()
	s.means.update(s)
	s.means.place(s.centroids, &s.bounds)
	var filled []int32
	for c, weight := range s.means.weights[:s.centroids.Rows] {
		if weight > 0 {
			filled, weights = append(filled, int32(c)), append(weights, weight)
		}
	}
	return s.centroids.Select(filled), weights
}

// condensed returns the distances between rows.
func condensed(rows matrix.Dense[float32]) distance.Matrix[float64] {
	d, tiles := distance.NewMatrix[float64](rows.Rows), kernel.NewTiles(rows)
	squares := matrix.New[float32](min(rows.Rows, lanes), rows.Rows)
	for lo := 0; lo < rows.Rows; lo += lanes {
		block := rows.Span(lo, min(rows.Rows, lo+lanes))
		kernel.SquaredDistances(squares.Span(0, block.Rows), block, tiles)
		for i := range block.Rows {
			for j, square := range squares.Row(i)[lo+i+1:] {
				d.After(lo + i)[j] = math.Sqrt(float64(square))
			}
		}
	}
	return d
}

// mean returns the weighted mean of the points, as one row.
func (s *Solver) mean() matrix.Dense[float32] {
	s.SeedFirst(1)
	s.means.update(s)
	s.means.place(s.centroids, &s.bounds)
	return s.centroids
}

// farthest returns the first of the points that are farthest from their centroids.
func (s *Solver) farthest() int {
	var at int
	var most uint32 // floats from 0 up order as their bits do
	for i, square := range s.Errors() {
		if bits := math.Float32bits(square); bits > most {
			at, most = i, bits
		}
	}
	return at
}
