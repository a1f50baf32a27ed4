package partition

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
)

// refiner improves a k-way split after Jet (Gilbert et al. 2024): move many
// vertices at once, whatever that does to the balance, then restore it at the
// least cost. It needs no list of a vertex's neighbours, so it suits large nets.
type refiner struct {
	splitter
	tracker
	weights []float64
	parts   []int32
	loads   []float64
	counts  []int
	cost    float64
	sums    *sparseSums
}

// proposal is the best move of one vertex.
type proposal struct {
	vertex, to   int32 // to is −1 if it has nowhere to go
	gain, inside float64
}

// refine returns the best split that it meets, starting from parts.
func (s splitter) refine(ctx context.Context, l level, parts []int32) (split, error) {
	const progressRatio = 0.998
	patience := 1 + triesFor(l.size()/4, 5)
	if l.isLarge() {
		patience = 1
	}
	r := &refiner{
		splitter: s, tracker: l.track(parts, s.k), weights: l.weights, parts: parts,
		loads: make([]float64, s.k), counts: make([]int, s.k), sums: newSums(s.k),
	}
	for v, part := range parts {
		r.loads[part] += r.weights[v]
		r.counts[part]++
	}
	r.cost = r.cut()
	r.fillEmptyParts()
	if err := r.rebalance(ctx); err != nil {
		return split{}, err
	}
	best := split{r.quality(), slices.Clone(parts)}
	locked := make([]bool, len(parts))
	for round, idle := 0, 0; round < 6*patience && idle < patience && best.quality != (quality{}); round++ {
		proposals, err := r.propose(ctx, locked)
		if err != nil {
			return split{}, err
		}
		if wasLocked := slices.Contains(locked, true); !r.moveTogether(proposals, locked) && !wasLocked {
			break
		}
		if err := r.rebalance(ctx); err != nil {
			return split{}, err
		}
		idle++
		if now := r.quality(); now.compare(best.quality) < 0 {
			if now.cut < progressRatio*best.cut {
				idle = 0
			}
			best.quality = now
			copy(best.parts, parts)
		}
	}
	return best, nil
}

func (r *refiner) quality() quality {
	excess := 0.0
	for _, load := range r.loads {
		excess += max(0, load-r.limit)
	}
	return quality{excess, r.cost}
}

// shift moves v and returns the gain.
func (r *refiner) shift(v, to int32) float64 {
	from := r.parts[v]
	r.loads[from] -= r.weights[v]
	r.loads[to] += r.weights[v]
	r.counts[from]--
	r.counts[to]++
	gain := r.move(v, to)
	r.cost -= gain
	return gain
}

// bestMove finds the other part that v is most connected to, of those that would not pass limit with it.
func (r *refiner) bestMove(v int32, limit float64, sums *sparseSums) proposal {
	r.connectivity(v, sums)
	own, connection := r.parts[v], 0.0
	p := proposal{vertex: v, to: -1, inside: sums.of[own]}
	for _, part := range sums.keys {
		if part != own && sums.of[part] > connection && r.loads[part]+r.weights[v] <= limit {
			p.to, connection = part, sums.of[part]
		}
	}
	sums.clear()
	p.gain = connection - p.inside
	return p
}

// bestMoves is bestMove, on all cores, for the vertices that are asked.
func (r *refiner) bestMoves(ctx context.Context, limit float64, asked func(v int32) bool) ([]proposal, error) {
	const span = 256
	found := make([][]proposal, (len(r.parts)+span-1)/span)
	err := parallel.Spans(ctx, len(r.parts), span, func(lo, hi int) {
		sums, own := newSums(r.k), make([]proposal, 0, hi-lo)
		for v := int32(lo); v < int32(hi); v++ {
			if asked(v) {
				own = append(own, r.bestMove(v, limit, sums))
			}
		}
		found[lo/span] = own
	})
	return slices.Concat(found...), err
}

// propose lists the moves that gain, or lose only a little, best first.
func (r *refiner) propose(ctx context.Context, locked []bool) ([]proposal, error) {
	const tolerance = 0.25
	proposals, err := r.bestMoves(ctx, math.Inf(1), func(v int32) bool { return !locked[v] })
	proposals = slices.DeleteFunc(proposals, func(p proposal) bool { return p.to < 0 || p.gain < -tolerance*p.inside })
	slices.SortFunc(proposals, func(a, b proposal) int {
		return cmp.Or(cmp.Compare(b.gain, a.gain), cmp.Compare(a.vertex, b.vertex))
	})
	return proposals, err
}

// moveTogether makes all the moves in order, and undoes those whose gain was negative by then. The vertices that moved
// are locked for the next round, so that they do not oscillate. It reports whether any move was kept.
func (r *refiner) moveTogether(proposals []proposal, locked []bool) bool {
	clear(locked)
	var returns []proposal
	for _, p := range proposals {
		from := r.parts[p.vertex]
		if r.counts[from] == 1 {
			continue
		}
		if r.shift(p.vertex, p.to) >= 0 {
			locked[p.vertex] = true
		} else {
			returns = append(returns, proposal{vertex: p.vertex, to: from})
		}
	}
	for _, p := range slices.Backward(returns) {
		if r.counts[r.parts[p.vertex]] > 1 {
			r.shift(p.vertex, p.to)
		}
	}
	return slices.Contains(locked, true)
}

// rebalance takes from the parts that are too heavy the vertices that lose least by weight.
func (r *refiner) rebalance(ctx context.Context) error {
	if r.quality().excess == 0 {
		return nil
	}
	overweight := func(v int32) bool { return r.loads[r.parts[v]] > r.limit && r.counts[r.parts[v]] > 1 }
	proposals, err := r.bestMoves(ctx, r.limit, overweight)
	waiting := newQueue(len(r.parts))
	for _, p := range proposals {
		waiting.set(p.vertex, p.gain/r.weights[p.vertex])
	}
	for !waiting.empty() {
		promised, v := waiting.top().key, waiting.pop()
		if !overweight(v) {
			continue
		}
		p := r.bestMove(v, r.limit, r.sums)
		if key := p.gain / r.weights[v]; key < promised-0.05*math.Abs(promised) {
			waiting.set(v, key)
			continue
		}
		if p.to < 0 {
			p.to = int32(slices.Index(r.loads, slices.Min(r.loads)))
		}
		if r.loads[p.to]+r.weights[v] <= r.limit {
			r.shift(v, p.to)
		}
	}
	return err
}

// fillEmptyParts gives each empty part the vertex that is least connected to its own.
func (r *refiner) fillEmptyParts() {
	if !slices.Contains(r.counts, 0) {
		return
	}
	loosest := newQueue(len(r.parts))
	for v := range int32(len(r.parts)) {
		loosest.set(v, -r.bestMove(v, r.limit, r.sums).inside)
	}
	for part := range r.counts {
		for r.counts[part] == 0 {
			if v := loosest.pop(); r.counts[r.parts[v]] > 1 {
				r.shift(v, int32(part))
			}
		}
	}
}
