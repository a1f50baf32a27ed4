package consensus

import (
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/method/resample"
	"github.com/concord/concord/internal/num/matrix"
)

// sample draws at most limit rows, and returns weights that stand for the rest too.
func (g *Given) sample(limit int, seed uint64) (rows []int32, weights []float64) {
	rows, least := resample.ByPriority(g.Weights, limit, func(i int) uint64 { return random.Mix(g.keys[i] ^ random.Mix(seed+uint64(i))) })
	rows = matrix.Pick(rows, g.rows(rows).breadthFirst())
	for _, i := range rows {
		weights = append(weights, max(g.Weights[i], least))
	}
	return rows, weights
}

// breadthFirst orders the items by a search through the base clusters of the first
// two runs. With similar items near in memory, the methods run up to twice as fast.
func (e *Ensemble) breadthFirst() []int32 {
	few := e.Select([]int{0, min(1, e.Runs()-1)})
	members, sets := few.Members(), few.memberships()
	order, reached, opened := make([]int32, 0, e.Items()), make([]bool, e.Items()), make([]bool, members.Len())
	reach := func(items ...int32) {
		for _, item := range items {
			if !reached[item] {
				order, reached[item] = append(order, item), true
			}
		}
	}
	for start, next := int32(0), 0; next < e.Items(); start++ {
		for reach(start); next < len(order); next++ {
			for _, base := range sets.Of(int(order[next])) {
				if !opened[base] {
					opened[base] = true
					reach(members.Of(int(base))...)
				}
			}
		}
	}
	return order
}
