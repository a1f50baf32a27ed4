package hierarchy

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/kernel"
)

// Link builds the tree of the items in d, and destroys d. The distances are finite
// and not negative. A leaf of weight w counts as w items in one place; nil means
// all 1. Ties go to the lowest index.
func Link[T distance.Float](ctx context.Context, d distance.Matrix[T], method *Method, weights []float64) (Tree, error) {
	if method.ofRoots != nil {
		return linkRoots(ctx, d, method.ofRoots, weights)
	}
	edges, err := linkEdges(ctx, d, method, weights)
	if err != nil {
		return nil, err
	}
	return method.tree(edges, method.Squared), nil
}

func linkEdges[T distance.Float](ctx context.Context, d distance.Matrix[T], method *Method, weights []float64) ([]Edge, error) {
	s := newStored(d, method, weights)
	if method.reducible {
		return s.chain(ctx)
	}
	return closestFirst(ctx, s, d.N)
}

// stored is clusters whose distances lie in a condensed matrix. A cluster has the
// place of its last item. Cells from a live cluster to a later, dead one hold NaN,
// so that a row is searched and updated whole.
type stored[T distance.Float] struct {
	distance.Matrix[T]
	method  *Method
	weights []float64
	live    []int // ascending
	bases   []int // for each live cluster i, cell (i, j) is Cells[base+j]
	// Columns are gathered here to be updated.
	toI, toJ []T
	gathered []float64
	// The nearest earlier cluster of the newest one, found while its column was at hand.
	newest  int
	earlier neighbour
}

func newStored[T distance.Float](d distance.Matrix[T], method *Method, weights []float64) *stored[T] {
	s := &stored[T]{
		Matrix: d, method: method, weights: leafWeights(d.N, weights),
		live: make([]int, d.N), bases: make([]int, d.N),
		toI: make([]T, d.N), toJ: make([]T, d.N), gathered: make([]float64, d.N), newest: noCluster,
	}
	for i := range d.N {
		s.live[i], s.bases[i] = i, d.Index(i, 0)
		if !method.Squared {
			continue
		}
		row := d.After(i)
		for j, v := range row {
			row[j] = v * v
		}
		if method == Ward && weights != nil {
			for j, w := range weights[i+1:] {
				row[j] *= T(wardScale(weights[i], w))
			}
		}
	}
	return s
}

func leafWeights(n int, weights []float64) []float64 {
	if weights == nil {
		return slices.Repeat([]float64{1}, n)
	}
	return slices.Clone(weights)
}

// rank returns the number of live clusters before i.
func (s *stored[T]) rank(i int) int {
	rank, _ := slices.BinarySearch(s.live, i)
	return rank
}

func (s *stored[T]) search(ctx context.Context, queries []query, found []neighbour) error {
	search := func(lo, hi int) {
		for _, q := range queries[lo:hi] {
			found[q.cluster] = s.nearest(q.cluster, q.laterOnly)
		}
	}
	if len(queries) > fewItems {
		return parallel.Spans(ctx, len(queries), 64, search)
	}
	search(0, len(queries))
	return nil
}

func (s *stored[T]) nearest(i int, laterOnly bool) neighbour {
	best, cells := T(math.Inf(1)), s.Cells
	at := noCluster
	if i == s.newest {
		best, at = T(s.earlier.distance), s.earlier.cluster
	} else if !laterOnly {
		for k, base := range s.bases[:s.rank(i)] {
			if d := cells[base+i]; d < best {
				best, at = d, s.live[k]
			}
		}
	}
	row := s.After(i)
	if j := kernel.ArgMin(row); j >= 0 && row[j] < best {
		best, at = row[j], i+1+j
	}
	return neighbour{at, float64(best)}
}

func (s *stored[T]) join(i, j int, between float64) {
	rankI, rankJ, merge := s.rank(i), s.rank(j), joining{s.weights[i], s.weights[j], between}
	// Each cell of a long column is a cache miss, and each core can wait for only so many.
	const span = 1024
	if rankJ < 2*span {
		s.joinColumns(merge, rankI, j, 0, rankJ)
	} else {
		_ = parallel.Spans(context.Background(), rankJ, span, func(lo, hi int) { s.joinColumns(merge, rankI, j, lo, hi) }) // only a context could fail it
	}
	if !s.method.reducible { // then j is searched next
		s.newest, s.earlier = j, neighbour{noCluster, math.Inf(1)}
		if k := kernel.ArgMin(s.toJ[:rankJ]); k >= 0 {
			s.earlier = neighbour{s.live[k], float64(s.toJ[k])}
		}
	}
	update(s.method, merge, s.After(i)[j-i:], s.After(j), s.weights[j+1:])

	s.weights[j] += s.weights[i]
	copy(s.live[1:], s.live[:rankI])
	copy(s.bases[1:], s.bases[:rankI])
	s.live, s.bases = s.live[1:], s.bases[1:]
}

// joinColumns updates the distances to j from the live clusters of ranks lo to hi-1, and leaves them in toJ.
func (s *stored[T]) joinColumns(merge joining, rankI, j, lo, hi int) {
	i, baseI, cells, dead := s.live[rankI], s.bases[rankI], s.Cells, T(math.NaN())
	toI, toJ, bases := s.toI[lo:hi], s.toJ[lo:hi], s.bases[lo:hi]
	for k, base := range bases[:max(0, min(hi, rankI)-lo)] {
		toI[k], toJ[k] = cells[base+i], cells[base+j]
		cells[base+i] = dead
	}
	if lo <= rankI && rankI < hi {
		toI[rankI-lo], toJ[rankI-lo] = dead, dead
	}
	for k := max(lo, rankI+1) - lo; k < len(bases); k++ {
		toI[k], toJ[k] = cells[baseI+s.live[lo+k]], cells[bases[k]+j]
	}
	if s.method == Ward {
		for k, cluster := range s.live[lo:hi] {
			s.gathered[lo+k] = s.weights[cluster]
		}
	}
	update(s.method, merge, toI, toJ, s.gathered[lo:hi])
	for k, base := range bases {
		cells[base+j] = toJ[k]
	}
}

// chain follows nearest neighbours until two are each other's, and merges them.
// It is right for reducible methods (Müllner 2011, arXiv:1109.2378).
func (s *stored[T]) chain(ctx context.Context) ([]Edge, error) {
	edges, chain := make([]Edge, 0, s.N), []int(nil)
	for len(s.live) > 1 {
		if len(chain) == 0 {
			chain = append(chain, s.live[0])
		}
		tip := chain[len(chain)-1]
		next := s.nearest(tip, false)
		if next.cluster == noCluster {
			return nil, errOverflow
		}
		if len(chain) == 1 || next.distance < float64(s.At(tip, chain[len(chain)-2])) {
			// Rounding can bring a merged cluster nearer to an earlier link than that link's successor.
			if back := slices.Index(chain, next.cluster); back >= 0 {
				chain = append(chain[:back], tip)
			}
			chain = append(chain, next.cluster)
			continue
		}
		i, j := min(tip, chain[len(chain)-2]), max(tip, chain[len(chain)-2])
		chain = chain[:len(chain)-2]
		s.join(i, j, next.distance)
		edges = append(edges, Edge{i, j, next.distance})
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return edges, nil
}
