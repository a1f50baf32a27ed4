package batch

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/matrix"
)

// study describes Gaussian clusters of deviation 1 in several batches.
type study struct {
	name          string
	width         int
	sizes         [][]int // by batch and cluster
	apart         float64 // the clusters, at least
	shift, locals float64 // the length of a batch's shift, and of each of its clusters' own
	rank          int     // if not 0, most of the noise lies along so many slanted directions
	within        float64 // the most that misplaced may give
}

func direction(r *rand.Rand, width int, length float64) []float64 {
	v := make([]float64, width)
	for j := range v {
		v[j] = r.NormFloat64()
	}
	scaled := make([]float64, width)
	addScaled(scaled, length/math.Sqrt(matrix.SumOfSquares(v)), v)
	return scaled
}

// draw returns each batch's points, their clusters, and the points without the batch effects.
func (s study) draw(r *rand.Rand) (batches []matrix.Dense[float32], labels [][]int32, clean []matrix.Dense[float32]) {
	var centres, slants [][]float64
	for reach := s.apart / 2; len(centres) < len(s.sizes[0]); reach *= 1.02 {
		c := direction(r, s.width, reach)
		if !slices.ContainsFunc(centres, func(d []float64) bool { return matrix.SquaredDistance(c, d) < s.apart*s.apart }) {
			centres = append(centres, c)
		}
	}
	for range s.rank {
		slants = append(slants, direction(r, s.width, 1))
	}
	for _, sizes := range s.sizes {
		var of []int32
		var effects [][]float64
		shift := direction(r, s.width, s.shift)
		for k, size := range sizes {
			of, effects = append(of, slices.Repeat([]int32{int32(k)}, size)...), append(effects, direction(r, s.width, s.locals))
			addScaled(effects[k], 1, shift)
		}
		r.Shuffle(len(of), func(i, j int) { of[i], of[j] = of[j], of[i] })
		pure := matrix.New[float32](len(of), s.width)
		for i, k := range of {
			for j := range s.width {
				pure.Row(i)[j] = float32(centres[k][j] + r.NormFloat64()/float64(1+s.rank))
			}
			for _, slant := range slants {
				addScaled(pure.Row(i), float32(r.NormFloat64()), slant)
			}
		}
		points := stack([]matrix.Dense[float32]{pure})
		for i, k := range of {
			addScaled(points.Row(i), 1, effects[k])
		}
		batches, labels, clean = append(batches, points), append(labels, of), append(clean, pure)
	}
	return batches, labels, clean
}

// misplaced returns the mean distance by which the points lie elsewhere than the clean ones, apart from a shift of all.
func misplaced(points, clean []matrix.Dense[float32]) float64 {
	errors := stack(points)
	addScaled(errors.Data, -1, stack(clean).Data)
	mean, sum := make([]float32, errors.Cols), 0.0
	for i := range errors.Rows {
		addScaled(mean, 1/float32(errors.Rows), errors.Row(i))
	}
	for i := range errors.Rows {
		sum += math.Sqrt(matrix.SquaredDistance(errors.Row(i), mean))
	}
	return sum / float64(errors.Rows)
}

func TestFitRestoresTheClusters(t *testing.T) {
	unequal, absent := [][]int{{240, 40, 20}, {20, 60, 200}}, [][]int{{100, 100, 100, 0}, {0, 150, 30, 80}, {60, 0, 0, 60}}
	chain, plates := [][]int{{270, 30, 0}, {0, 30, 270}}, slices.Repeat([][]int{{6, 3, 3, 0}, {0, 4, 4, 6}}, 12)
	for _, s := range []study{
		{"unequal shares", 20, unequal, 8, 12, 0, 0, 0.6},
		{"a small shift", 20, unequal, 8, 2, 0, 0, 0.6},
		{"a plane", 2, unequal, 8, 30, 0, 0, 0.6},
		{"absent clusters", 20, absent, 8, 10, 0, 0, 0.8},
		{"one small cluster in common", 30, chain, 10, 6, 0, 0, 1},
		{"clusters that touch", 10, unequal, 4.5, 8, 0, 0, 0.6},
		{"slanted noise", 20, unequal, 8, 12, 0, 3, 0.6},
		{"many small batches", 20, plates, 10, 8, 0, 0, 3},
		{"tiny batches", 20, [][]int{{80, 80, 80}, {50, 90, 20}, {1, 0, 0}, {1, 1, 1}}, 10, 8, 0, 0, 0.8},
		{"one cloud", 5, [][]int{{200}, {100}}, 0, 10, 0, 0, 0.4},
		{"few wide points", 90, [][]int{{20, 10, 5}, {5, 10, 15}, {12, 0, 12}}, 14, 14, 0, 0, 2.5},
		{"no effect", 20, unequal, 8, 0, 0, 0, 0.2},
		{"no effect in a plane", 2, absent, 6, 0, 0, 0, 0.2},
		{"no effect, one small cluster in common", 10, chain, 7, 0, 0, 0, 0.7},
		{"no effect, a cluster that is a batch", 10, [][]int{{80, 80, 0}, {50, 90, 0}, {0, 0, 200}}, 8, 0, 0, 0, 0.3},
		{"no effect, no cluster in common", 30, [][]int{{80, 80, 0, 0}, {0, 0, 80, 80}}, 10, 0, 0, 0, 0.3},
		{"a batch of one cluster", 20, [][]int{{80, 80, 60}, {50, 90, 20}, {0, 0, 200}}, 10, 8, 0, 0, 0.6},
		{"no effect, clusters that touch", 10, unequal, 4.5, 0, 0, 0, 0.3},
		{"no effect, slanted noise", 20, absent, 8, 0, 0, 3, 0.2},
		{"no effect, many small batches", 20, plates, 8, 0, 0, 0, 0.3},
	} {
		t.Run(s.name, func(t *testing.T) {
			for seed := range uint64(seeds) {
				batches, _, clean := s.draw(random.New(seed, s.name, 0))
				correct(t, batches, seed)
				if got := misplaced(batches, clean); got > s.within {
					t.Errorf("seed %d: the points are misplaced by %.2f deviations, want at most %g", seed, got, s.within)
				}
			}
		})
	}
}

const seeds = 3

func correct(t *testing.T, batches []matrix.Dense[float32], seed uint64) *Correction {
	t.Helper()
	c, err := Fit(t.Context(), batches, seed)
	if err != nil || !c.Sound(len(batches), batches[0].Cols) {
		t.Fatalf("the correction is not sound: %v", err)
	}
	corrector := NewCorrector(c)
	for b, points := range batches {
		corrector.Correct(points, slices.Repeat([]int32{int32(b)}, points.Rows))
	}
	return c
}

func TestEachClusterMayHaveItsOwnShift(t *testing.T) {
	s := study{width: 20, sizes: [][]int{{150, 60, 40, 50}, {40, 60, 150, 0}}, apart: 16, shift: 10, locals: 5}
	for seed := range uint64(seeds) {
		batches, labels, _ := s.draw(random.New(seed, "local", 0))
		correct(t, batches, seed)
		first, second := newPartition(batches[0], labels[0], 4).means, newPartition(batches[1], labels[1], 4).means
		for k := range 3 {
			if gap := math.Sqrt(matrix.SquaredDistance(first.Row(k), second.Row(k))); gap > 2 {
				t.Errorf("seed %d: the batches lie %.1f deviations apart in cluster %d", seed, gap, k)
			}
			if gap := math.Sqrt(matrix.SquaredDistance(first.Row(3), second.Row(k))); gap < 10 {
				t.Errorf("seed %d: the cluster that one batch lacks is only %.1f from cluster %d", seed, gap, k)
			}
		}
	}
}

func TestAnUnknownBatchIsTakenForTheNearest(t *testing.T) {
	s := study{width: 10, sizes: [][]int{{60, 60}, {90, 30}, {40, 40}}, apart: 8, shift: 20}
	batches, _, _ := s.draw(random.New(1, "unknown", 0))
	unknown := stack(batches)
	NewCorrector(correct(t, batches, 1)).Correct(unknown, slices.Repeat([]int32{Unknown}, unknown.Rows))
	if !slices.Equal(unknown.Data, stack(batches).Data) {
		t.Error("points without their batch were corrected otherwise than with it")
	}
}
