package kmeans

import (
	"math"
	"math/rand/v2"
	"sort"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/matrix"
)

// window is how many tiles on either side judge a draw.
const window = 2

// seedingPlan returns how many draws compete for each centroid, and how many centroids
// are placed between measurements. Either way the error after ten steps is within 1%
// of that from judging 2 + ln k draws on every point; only in a few dimensions does
// an even spread pay for more.
func seedingPlan(features, k int) (trials, batch int) {
	if features <= 4 {
		return 8, max(10, k/20)
	}
	return 3, 64
}

// Seed starts from greedy k-means++ (Arthur and Vassilvitskii 2007). A draw is a point, taken in proportion to its
// weight times its squared distance to the nearest centroid so far; of a few
// draws, the one that most lowers the error around it becomes a centroid. Seed
// places fewer than k if there are fewer distinct points.
//
// Measuring one centroid at a time would leave the kernel idle, so a batch is drawn
// from stale distances and each draw is kept with probability fresh/stale, which
// gives the same distribution (rejection sampling).
func (s *Solver) Seed(k int, r *rand.Rand) {
	s.reset(k)
	s.place(random.Index(r, s.weights))
	s.offer(0)
	trials, batch := seedingPlan(s.points.Cols, k)
	totals := make([]float64, s.tiles.Len()) // running sums of the tiles' costs
	for s.centroids.Rows < k {
		if s.accumulateCosts(totals) == 0 {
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

// accumulateCosts sets the running sums of cost = weight × error: of the points within each
// tile, and of the tiles. It returns the total.
func (s *Solver) accumulateCosts(totals []float64) (total float64) {
	s.costs = memory.Resize(s.costs, len(s.weights))
	for t := range totals {
		errors, costs, sum := s.tileErrors(t), s.costs[t*lanes:], 0.0
		for lane, weight := range s.tileWeights(t) {
			sum += float64(weight * float64(errors[lane]))
			costs[lane] = sum
		}
		total += sum
		totals[t] = total
	}
	return total
}

// draw takes a point in proportion to its cost, as last accumulated.
func (s *Solver) draw(totals []float64, r *rand.Rand) int {
	first := lanes * drawRunning(totals, r)
	return first + drawRunning(s.costs[first:min(len(s.costs), first+lanes)], r)
}

// drawRunning takes an index in proportion to its step in some running sums.
func drawRunning(sums []float64, r *rand.Rand) int {
	target := sums[len(sums)-1] * r.Float64()
	return sort.Search(len(sums)-1, func(i int) bool { return sums[i] > target })
}

// freshShare returns the share of point i's error that the centroids from first on leave.
func (s *Solver) freshShare(i, first int) float64 {
	stale := float64(s.errors[i])
	fresh := stale
	for c := first; c < s.centroids.Rows; c++ {
		fresh = min(fresh, matrix.SquaredDistance(s.point(i), s.centroids.Row(c)))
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
			saved := max(0, int32(math.Float32bits(errors[lane]-distances[lane]))) // integer max is far quicker
			gain += float64(weight * float64(math.Float32frombits(uint32(saved))))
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
