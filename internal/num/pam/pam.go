// Package pam finds k medoids: the items that minimise the weighted sum of the
// distances from every item to its nearest medoid. It swaps eagerly, as FasterPAM
// does (Schubert and Rousseeuw 2021), so a pass costs n² whatever k is.
package pam

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// Solver holds one fit at a time. Call Load, then Seed or Start, then Refine.
type Solver struct {
	// Parallel spreads one fit over the cores. The result is the same.
	Parallel bool

	rows    rows
	weights []float64

	medoids []int32
	toItems matrix.Dense[float64] // by cluster: the distances from its medoid
	near    []nearest
}

// nearest is an item's two nearest medoids. With k = 1 the second is infinitely far.
type nearest struct {
	first, second float64
	cluster, next int32
}

// Load sets the items, each with a weight above 0. Nil weights are all 1.
func (s *Solver) Load(source distance.Source, weights []float64) {
	if weights == nil {
		weights = slices.Repeat([]float64{1}, source.Len())
	}
	s.weights, s.near = weights, make([]nearest, len(weights))
	s.rows.reset(source)
}

// Medoids returns each cluster's medoid. The next call changes them.
func (s *Solver) Medoids() []int32 { return s.medoids }

// Labels returns each item's cluster: that of its nearest medoid, and for a medoid its own.
func (s *Solver) Labels() []int32 {
	labels := make([]int32, len(s.near))
	for i, near := range s.near {
		labels[i] = near.cluster
	}
	for cluster, item := range s.medoids {
		labels[item] = int32(cluster)
	}
	return labels
}

// Total returns the weighted sum of the distances to the nearest medoids.
func (s *Solver) Total() (total float64) {
	for i, near := range s.near {
		total += float64(s.weights[i] * near.first)
	}
	return total
}

// Refine tries each item in turn as a replacement for the medoid whose removal costs least. It ends when no swap
// lowers the total, or after the most passes.
func (s *Solver) Refine(ctx context.Context, most int) (passes int, stable bool, err error) {
	n := len(s.near)
	blocks := (n + blockItems - 1) / blockItems
	// Swaps must gain more than rounding could, or they might go in circles.
	minGain := 1e-12 * s.Total()
	gains, losses := make([]float64, blockItems), matrix.New[float64](blockItems, len(s.medoids))
	visited, idleBlocks := 0, 0
	for ; idleBlocks < blocks && visited/blocks < most; visited++ {
		if err := ctx.Err(); err != nil {
			return 0, false, err
		}
		lo := visited % blocks * blockItems
		block := s.rows.block(lo, s.Parallel)
		each(s.Parallel, block.Rows, func(c int) { _, gains[c] = s.bestSwap(block.Row(c), losses.Row(c)) })
		idleBlocks++
		for c := range block.Rows {
			if gains[c] <= minGain {
				continue
			}
			// An earlier swap of this block may have changed the gain.
			if cluster, gain := s.bestSwap(block.Row(c), losses.Row(c)); gain > minGain {
				s.swap(cluster, lo+c, block.Row(c))
				idleBlocks = 0
			}
		}
	}
	return (visited + blocks - 1) / blocks, idleBlocks >= blocks, nil
}

// bestSwap takes a candidate's distances and returns the cluster whose medoid it
// best replaces, and how much that lowers the total.
func (s *Solver) bestSwap(distances, losses []float64) (cluster int, gain float64) {
	clear(losses)
	distances, weights := distances[:len(s.near)], s.weights[:len(s.near)]
	for i := range s.near {
		near := &s.near[i]
		// Numbers from 0 up order as their bits do, and integer min does not branch.
		d := math.Float64bits(distances[i])
		stays := math.Float64frombits(min(d, math.Float64bits(near.first)))
		leaves := math.Float64frombits(min(d, math.Float64bits(near.second)))
		gain += float64(weights[i] * (near.first - stays))
		losses[near.cluster] += float64(weights[i] * (leaves - stays))
	}
	cluster = kernel.ArgMin(losses)
	return cluster, gain - losses[cluster]
}

func (s *Solver) swap(cluster, item int, distances []float64) {
	s.medoids[cluster] = int32(item)
	copy(s.toItems.Row(cluster), distances)
	for i := range s.near {
		near := &s.near[i]
		if int(near.cluster) != cluster && int(near.next) != cluster {
			near.offer(cluster, distances[i])
			continue
		}
		*near = noMedoids()
		for c := range s.medoids {
			near.offer(c, s.toItems.Data[c*len(s.near)+i])
		}
	}
}

// reset makes room for k medoids, of which there is none yet.
func (s *Solver) reset(k int) {
	s.medoids, s.toItems = make([]int32, 0, k), matrix.New[float64](k, len(s.near))
	for i := range s.near {
		s.near[i] = noMedoids()
	}
}

// place adds a medoid.
func (s *Solver) place(item int) {
	cluster := len(s.medoids)
	s.medoids = append(s.medoids, int32(item))
	s.rows.read(s.toItems.Row(cluster), item)
	for i, d := range s.toItems.Row(cluster) {
		s.near[i].offer(cluster, d)
	}
}

func noMedoids() nearest { return nearest{math.Inf(1), math.Inf(1), -1, -1} }

func (n *nearest) offer(cluster int, d float64) {
	if d < n.first {
		*n = nearest{d, n.first, int32(cluster), n.cluster}
	} else if d < n.second {
		n.second, n.next = d, int32(cluster)
	}
}

// each calls do for 0 to n-1, on all cores if spread is set.
func each(spread bool, n int, do func(i int)) {
	if spread {
		_ = parallel.For(context.Background(), n, do) // fails only when cancelled
		return
	}
	for i := range n {
		do(i)
	}
}
