package partition

import (
	"context"
	"math/rand/v2"

	"github.com/concord/concord/internal/num/matrix"
)

// coarsen merges vertices until about target are left, or a level shrinks by less than a tenth. It returns the levels,
// finest first, and each vertex's group in the next level.
func coarsen(ctx context.Context, fine level, target int, r *rand.Rand) (levels []level, groups [][]int32) {
	levels = []level{fine}
	heaviest := 2 * matrix.Sum(fine.weights) / float64(target)
	for len(fine.weights) > target && ctx.Err() == nil {
		group, weights := mergeNeighbours(fine, heaviest, target, r)
		if 10*len(weights) > 9*len(fine.weights) {
			break
		}
		fine = level{fine.contract(group, weights), weights}
		levels, groups = append(levels, fine), append(groups, group)
	}
	return levels, groups
}

// mergeNeighbours visits the vertices in random order. One that is still alone
// joins the group with the strongest link per unit of weight that has room for it.
func mergeNeighbours(fine level, heaviest float64, target int, r *rand.Rand) (group []int32, weights []float64) {
	n := len(fine.weights)
	group, loads := matrix.Count(n), append([]float64(nil), fine.weights...)
	merged, sums, left := make([]bool, n), newSums(n), n
	for _, v := range r.Perm(n) {
		if merged[v] || left <= target {
			continue
		}
		fine.gather(int32(v), group, sums)
		best, bestRating, strongest := int32(-1), 0.0, 0.0
		for _, g := range sums.keys {
			if int(g) == v {
				continue
			}
			rating := sums.of[g] / loads[g]
			strongest = max(strongest, rating)
			if rating > bestRating && loads[g]+loads[v] <= heaviest {
				best, bestRating = g, rating
			}
		}
		sums.clear()
		// A far weaker link than the strongest is likely one that should be cut.
		if best >= 0 && 4*bestRating >= strongest {
			group[v], merged[v], merged[best] = best, true, true
			loads[best] += loads[v]
			left--
		}
	}
	number := make([]int32, n)
	for v, g := range group {
		if int(g) == v {
			number[v], weights = int32(len(weights)), append(weights, loads[v])
		}
	}
	return matrix.Pick(number, group), weights
}
