package kmeans

import (
	"math/rand/v2"
	"sort"

	"github.com/concord/concord/internal/matrix"
)

// window is how many tiles on either side judge a draw.
const window = 2

// effort returns how many draws compete for each centroid, and how many centroids
// are placed between measurements. Either way the error after ten steps is within 1%
// of that from judging 2 + ln k draws on every point; only in a few dimensions does
// an even spread pay for more.
func effort(features, k int) (trials, batch int) {
	if features <= 4 {
		return 8, max(10, k/20)
	}
	return 3, 64
}

// Seed starts from greedy k-means++. A draw is a point, taken in proportion to its
// weight times its squared distance to the nearest centroid so far; of a few
// draws, the one that most lowers the error around it becomes a centroid. Seed
// places fewer than k if there are fewer distinct points.
//
// Measuring one centroid at a time would starve the kernel, so a batch is drawn
// from stale distances and each draw is kept with probability fresh/stale, which
// gives the same distribution.
func (s *Solver) Seed(k int, r *rand.Rand) {
	s.reset(k)
	s.place(drawIndex(s.weights, matrix.Sum(s.weights)*r.Float64()))
	s.offer(0)
	trials, batch := effort(s.points.Cols, k)
	totals := make([]float64, s.tiles.Len()) // running sums of the tiles' costs
	for s.centroids.Rows < k {
		total := 0.0
		for t := range totals {
			costs, n := s.costs(t)
			total += matrix.Sum(costs[:n])
			totals[t] = total
		}
		if total == 0 {
			return
		}
		first := s.centroids.Rows
		for range min(first, batch, k-first) {
			best, most := -1, -1.0
			for range trials {
				i := s.draw(totals, r)
				if fresh := s.freshShare(i, first); fresh > r.Float64() {
					if gain := fresh * s.localGain(i); gain > most {
						best, most = i, gain
					}
				}
			}
			if best >= 0 {
				s.place(best)
			}
		}
		s.offer(first)
	}
}

// draw takes a point in proportion to its cost, given the tiles' running totals.
func (s *Solver) draw(totals []float64, r *rand.Rand) int {
	target := totals[len(totals)-1] * r.Float64()
	t := sort.Search(len(totals)-1, func(t int) bool { return totals[t] > target })
	costs, n := s.costs(t)
	return t*lanes + drawIndex(costs[:n], matrix.Sum(costs[:n])*r.Float64())
}

// freshShare returns the share of point i's error that the centroids from first on leave.
func (s *Solver) freshShare(i, first int) float64 {
	stale := float64(s.errors[i])
	fresh := stale
	for c := first; c < s.centroids.Rows; c++ {
		fresh = min(fresh, squaredDistance(s.point(i), s.centroids.Row(c)))
	}
	return fresh / stale
}

// localGain returns how much a centroid at point i would lower the error of the tiles around it.
func (s *Solver) localGain(i int) (gain float64) {
	var distances [lanes]float32
	for t := max(0, i/lanes-window); t < min(s.tiles.Len(), i/lanes+window+1); t++ {
		s.tiles.TileDistances(&distances, t, s.point(i))
		errors := s.tileErrors(t)
		for lane, weight := range s.tileWeights(t) {
			gain += float64(weight * float64(max(0, errors[lane]-distances[lane])))
		}
	}
	return gain
}

func (s *Solver) tileWeights(t int) []float64 {
	return s.weights[t*lanes : min(len(s.weights), (t+1)*lanes)]
}

// place makes point i a centroid.
func (s *Solver) place(i int) {
	s.centroids.Data = append(s.centroids.Data, s.point(i)...)
	s.centroids.Rows++
}

// costs returns weight × error for the n points of a tile.
func (s *Solver) costs(t int) (costs [lanes]float64, n int) {
	errors, weights := s.tileErrors(t), s.tileWeights(t)
	for lane, weight := range weights {
		costs[lane] = float64(weight * float64(errors[lane]))
	}
	return costs, len(weights)
}

// drawIndex returns the index at which the running sum of weights passes target.
func drawIndex(weights []float64, target float64) int {
	last := 0
	for i, weight := range weights {
		if weight > 0 {
			if last, target = i, target-weight; target < 0 {
				break
			}
		}
	}
	return last
}
