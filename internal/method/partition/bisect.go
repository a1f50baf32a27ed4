package partition

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/concord/concord/internal/num/matrix"
)

// depthOf is the number of bisections that lead to one of k parts.
func depthOf(k int) int { return bits.Len(uint(k - 1)) }

// bisectRecursively makes a first split. It may leave parts empty or too heavy.
func (s splitter) bisectRecursively(ctx context.Context, g *Graph, r *rand.Rand) []int32 {
	parts := make([]int32, len(g.Weights))
	if s.k == 1 || len(parts) < 2 || ctx.Err() != nil {
		return parts
	}
	// Each bisection on the way down takes its share of the slack, or by chance more.
	mean, ks := matrix.Sum(g.Weights)/float64(s.k), [2]int{s.k / 2, s.k - s.k/2}
	limit := mean + max(0, s.limit-mean)/float64(1+r.IntN(depthOf(s.k)))
	sides := bisect(ctx, g, [2]float64{limit * float64(ks[0]), limit * float64(ks[1])}, r)
	for side, k := range ks {
		sub, vertices := g.side(sides, int32(side))
		for i, part := range (splitter{k, s.limit}).bisectRecursively(ctx, sub, r) {
			parts[vertices[i]] = part + int32(side*ks[0])
		}
	}
	return parts
}

// bisect grows a side from each of a few vertices of a coarse copy of g, and
// carries the best result back to g.
func bisect(ctx context.Context, g *Graph, limits [2]float64, r *rand.Rand) []int32 {
	const target, tries = 48, 6
	levels, groups := coarsen(ctx, level{g, g.Weights}, target, r)
	coarsest := levels[len(groups)].Network.(*Graph)
	var best *bisection
	for range min(triesFor(16*coarsest.size(), tries), len(coarsest.Weights)) {
		b := newBisection(coarsest, make([]int32, len(coarsest.Weights)), limits)
		b.grow(int32(r.IntN(len(b.sides))), int32(r.IntN(2)))
		b.improve()
		if best == nil || b.quality().compare(best.quality()) < 0 {
			best = b
		}
	}
	for i := len(groups) - 1; i >= 0; i-- {
		best = newBisection(levels[i].Network.(*Graph), matrix.Pick(best.sides, groups[i]), limits)
		best.improve()
	}
	return best.sides
}

// bisection is a split in two, with the gain of moving each vertex across.
type bisection struct {
	*Graph
	sides         []int32
	gains         []float64
	loads, limits [2]float64
	cut           float64
	queues        [2]*queue // the vertices of each side that may still move
}

func newBisection(g *Graph, sides []int32, limits [2]float64) *bisection {
	n := len(sides)
	b := &bisection{Graph: g, sides: sides, gains: make([]float64, n), limits: limits, queues: [2]*queue{newQueue(n), newQueue(n)}}
	for v, side := range sides {
		var to [2]float64
		for _, edge := range g.Edges.Of(int32(v)) {
			to[sides[edge.To]] += float64(edge.Weight)
		}
		b.gains[v] = to[1-side] - to[side]
		b.loads[side] += g.Weights[v]
		b.cut += to[1-side] / 2
	}
	return b
}

func (b *bisection) quality() quality {
	return quality{max(0, b.loads[0]-b.limits[0], b.loads[1]-b.limits[1]), b.cut}
}

// flip moves v across, and updates its neighbours that are waiting.
func (b *bisection) flip(v int32) {
	from := b.sides[v]
	b.sides[v], b.cut, b.gains[v] = 1-from, b.cut-b.gains[v], -b.gains[v]
	b.loads[from] -= b.Weights[v]
	b.loads[1-from] += b.Weights[v]
	change := [2]float64{-2, -2}
	change[from] = 2
	for _, edge := range b.Edges.Of(v) {
		side := b.sides[edge.To]
		b.gains[edge.To] += change[side] * float64(edge.Weight)
		if q := b.queues[side]; q.place[edge.To] != 0 {
			q.set(edge.To, b.gains[edge.To])
		}
	}
}

// grow starts with everything on side 0, and moves the seed and then the
// vertices most connected to it until they have the share of the given side.
func (b *bisection) grow(seed, side int32) {
	target := b.loads[0] * b.limits[side] / (b.limits[0] + b.limits[1])
	b.flip(seed)
	waiting := b.queues[0]
	for v := range int32(len(b.sides)) {
		if v != seed {
			waiting.set(v, b.gains[v])
		}
	}
	for b.loads[1] < target && len(waiting.heap) > 1 {
		b.flip(waiting.pop())
	}
	waiting.clear()
	if side == 0 {
		b.loads[0], b.loads[1] = b.loads[1], b.loads[0]
		for v := range b.sides {
			b.sides[v] ^= 1
		}
	}
}

// improve makes passes of Fiduccia and Mattheyses (1982): move each vertex at
// most once, best first, even at a loss, and go back to the best split seen.
func (b *bisection) improve() {
	const passes = 6
	patience := min(max(len(b.sides)/8, 12), 64)
	var moved []int32
	for range passes {
		for v, side := range b.sides {
			b.queues[side].set(int32(v), b.gains[v])
		}
		best, keep := b.quality(), 0
		for moved = moved[:0]; len(moved) < keep+patience; {
			q := b.queues[b.sourceSide()]
			if len(q.heap) == 0 {
				break
			}
			v := q.pop()
			b.flip(v)
			moved = append(moved, v)
			if now := b.quality(); now.compare(best) < 0 && min(b.loads[0], b.loads[1]) > 0 {
				best, keep = now, len(moved)
			}
		}
		b.queues[0].clear()
		b.queues[1].clear()
		for _, v := range slices.Backward(moved[keep:]) {
			b.flip(v)
		}
		if keep == 0 {
			return
		}
	}
}

// sourceSide is the side to move from: one that is too heavy, or else the one with the better move.
func (b *bisection) sourceSide() int {
	switch {
	case b.loads[0] > b.limits[0] || b.queues[1].empty():
		return 0
	case b.loads[1] > b.limits[1] || b.queues[0].empty():
		return 1
	case b.queues[0].top().key >= b.queues[1].top().key:
		return 0
	default:
		return 1
	}
}
