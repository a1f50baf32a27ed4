// Package partition splits a graph or a hypergraph into k parts of about equal
// weight, cutting as little as it can.
//
// The scheme is multilevel (Karypis and Kumar 1998): merge vertices until few
// are left, split those by recursive bisection, then undo the merges and improve
// the split at each level.
package partition

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/matrix"
)

// Options say how to split.
type Options struct {
	// K is the number of parts, from 1 to the number of vertices. None stays empty.
	K int
	// Imbalance lets a part weigh 1 + Imbalance times the mean. Where the vertices'
	// weights rule that out, the parts come as near to it as the search can get.
	Imbalance float64
	Seed      uint64
}

// Network is a *Graph or a *Hypergraph.
type Network interface {
	vertexWeights() []float64
	// size is the work of one pass over it.
	size() int
	// gather adds the weight that links v to each neighbour u to sums[group[u]].
	// What it adds to v's own group means nothing.
	gather(v int32, group []int32, sums *sparseSums)
	// contract merges the vertices of each group, which then weighs weights[group].
	contract(group []int32, weights []float64) Network
	// track follows the cut of parts, which then changes only through the tracker.
	track(parts []int32, k int) tracker
}

// tracker knows what moving a vertex would do to the cut.
type tracker interface {
	cut() float64
	// connectivity adds v's connectivity to each part to sums. Moving v from part a to part b
	// lowers the cut by sums[b] − sums[a].
	connectivity(v int32, sums *sparseSums)
	// move puts v in another part and returns by how much the cut fell.
	move(v, to int32) float64
}

// Split returns each vertex's part, from 0.
func Split(ctx context.Context, network Network, o Options) ([]int32, error) {
	weights := Capped(network.vertexWeights(), o.K)
	if o.K == 1 {
		return make([]int32, len(weights)), nil
	}
	mean, lightest := matrix.Sum(weights)/float64(o.K), slices.Min(weights)
	s := splitter{k: o.K, limit: max((1+o.Imbalance)*mean, math.Ceil(mean/lightest-1e-9)*lightest) * (1 + 1e-12)}
	// How the vertices happen to merge can change a small cut by a third.
	tries := max(triesFor(network.size()/2, 8), triesFor(network.size()/8, 2))
	return bestOf(ctx, tries, func(try int) (split, error) {
		return s.multilevel(ctx, level{network, weights}, random.New(o.Seed, "partition", try))
	})
}

// level is a network with the weights that count towards the balance.
type level struct {
	Network
	weights []float64
}

// isLarge reports whether a pass over the level is slow enough that few should be made.
func (l level) isLarge() bool { return l.size() > 1<<21 }

type splitter struct {
	k     int
	limit float64 // on the weight of a part
}

func (s splitter) multilevel(ctx context.Context, fine level, r *rand.Rand) (split, error) {
	target := max(160, 8*s.k, min(30*s.k, len(fine.weights)/8))
	levels, groups := coarsen(ctx, fine, target, r)
	coarsest := levels[len(levels)-1]
	graph, seed := contractToGraph(coarsest, matrix.Count(len(coarsest.weights)), coarsest.weights), r.Uint64()
	parts, err := bestOf(ctx, triesFor(graph.size()*depthOf(s.k), min(4, len(levels))), func(try int) (split, error) {
		parts := s.bisectRecursively(ctx, graph, random.New(seed, "bisection", try))
		return s.refine(ctx, level{graph, graph.Weights}, parts)
	})
	if err != nil {
		return split{}, err
	}
	result := split{parts: parts}
	if len(groups) == 0 || !coarsest.isLarge() { // its graph has been refined
		result, err = s.refine(ctx, coarsest, parts)
	}
	for i := len(groups) - 1; i >= 0 && err == nil; i-- {
		result, err = s.refine(ctx, levels[i], matrix.Pick(result.parts, groups[i]))
	}
	return result, err
}

// quality ranks splits: first by the weight above the limits, then by the cut.
type quality struct{ excess, cut float64 }

func (q quality) compare(other quality) int {
	return cmp.Or(cmp.Compare(q.excess, other.excess), cmp.Compare(q.cut, other.cut))
}

type split struct {
	quality
	parts []int32
}

// triesFor spends about the same work on the tries of any small problem.
func triesFor(size, most int) int {
	const budget = 1 << 20
	return max(1, min(most, budget/(size+1)))
}

func bestOf(ctx context.Context, tries int, try func(i int) (split, error)) ([]int32, error) {
	splits := make([]split, tries)
	err := parallel.Try(ctx, tries, func(i int) (err error) {
		splits[i], err = try(i)
		return err
	})
	return slices.MinFunc(splits, func(a, b split) int { return a.compare(b.quality) }).parts, err
}

// Capped lowers the weights of vertices that outweigh a whole part to the mean
// of the remaining parts, so that each fills one part and the rest stay balanced.
func Capped(weights []float64, k int) []float64 {
	sorted, rest := slices.Sorted(slices.Values(weights)), matrix.Sum(weights)
	for ; k > 1 && sorted[len(sorted)-1] > rest/float64(k); k-- {
		rest -= sorted[len(sorted)-1]
		sorted = sorted[:len(sorted)-1]
	}
	ceiling := max(rest/float64(k), sorted[len(sorted)-1])
	result := make([]float64, len(weights))
	for v, weight := range weights {
		result[v] = min(weight, ceiling)
	}
	return result
}
