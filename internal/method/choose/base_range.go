package choose

import (
	"math"
	"slices"

	"github.com/concord/concord/internal/method/consensus"
)

// Range is the numbers of clusters that the runs of an ensemble have, both ends included.
type Range struct {
	Low, High int
	// Geometric spreads them evenly in their logarithm.
	Geometric bool
}

// At returns a run's number. Steps of the golden ratio cover the range evenly,
// however many runs there are.
func (r Range) At(run int) int {
	_, share := math.Modf(0.5 + float64(float64(run)*(math.Phi-1)))
	if r.Geometric {
		return min(r.High, int(float64(r.Low)*math.Exp2(share*math.Log2(float64(r.High+1)/float64(r.Low)))))
	}
	return r.Low + int(share*float64(r.High-r.Low+1))
}

// NewBaseRange returns the range of base clusters for m points: √m/4 to 8√m,
// moved up for a large k. In many dimensions a base cluster of two or three
// points is chance, so there the top comes down.
func NewBaseRange(m, width, k int) Range {
	root, fewest := math.Sqrt(float64(m)), max(2.5, float64(min(width, 50))/5)
	top := min(max(8*root, 4*float64(k)), float64(m)/fewest)
	top = max(top, min(2*float64(k), float64(m)/2), float64(k), 2)
	bottom := max(2, min(max(root/4, float64(k)/2), top/4))
	return Range{min(m, int(math.Round(bottom))), min(m, int(math.Round(top))), true}
}

// Scale is the bands from Low to High-1.
type Scale struct{ Low, High int }

var (
	coarse, middle, fine = Scale{0, 2}, Scale{2, 4}, Scale{3, 5}
	whole                = Scale{0, bands}
	scales               = [...]Scale{middle, fine, coarse}
)

// runsAt returns the runs of a scale, ascending: at least one.
func runsAt(e *consensus.Ensemble, s Scale) []int {
	order := e.ByClusters()
	low := s.Low * len(order) / bands
	return slices.Sorted(slices.Values(order[low:max(low+1, s.High*len(order)/bands)]))
}
