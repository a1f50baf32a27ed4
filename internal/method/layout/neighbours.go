package layout

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

const (
	maxNeighbours = 15
	// Up to exactItems, every pair is compared. Beyond, an item meets those of its block in each of several orders.
	exactItems, blockItems, orders = 3000, kernel.LabelLanes, 8
)

// edge packs a co-association, a hash that breaks ties, and the item at the far
// end, in that order, so that a greater edge is a nearer neighbour. Zero is none.
type edge uint64

func newEdge(from, to int32, together, divisor uint16) edge {
	share := uint64(uint32(together) * math.MaxUint16 / uint32(divisor))
	hash := random.Mix(uint64(from)<<32|uint64(to)) >> 48
	return edge(share<<48 | hash<<32 | uint64(to))
}

// share is the co-association in 65,535ths.
func (e edge) share() uint32 { return uint32(e >> 48) }

func (e edge) item() int32 { return int32(uint32(e)) }

// nearest returns each item's edges to those with which it is most often together, nearest first.
func nearest(ctx context.Context, e *consensus.Ensemble, seed uint64) (matrix.Dense[edge], error) {
	n := e.Items()
	lists := matrix.New[edge](n, max(3, min(maxNeighbours, n/4)))
	if n <= exactItems {
		compareAll(e, matrix.Count(n), lists)
		return lists, ctx.Err()
	}
	for order := range orders {
		items := newOrdering(e, random.New(seed, "map order", order)).items
		err := parallel.Spans(ctx, n, blockItems, func(lo, hi int) { compareAll(e, items[lo:hi], lists) })
		if err != nil {
			return lists, err
		}
	}
	return lists, nil
}

// compareAll offers each of some items to the lists of the others.
func compareAll(e *consensus.Ensemble, items []int32, lists matrix.Dense[edge]) {
	c := consensus.NewCoassociation(&consensus.Ensemble{Labels: e.Labels.Select(items), Clusters: e.Clusters, Pairwise: e.Pairwise})
	for i, item := range items {
		list := lists.Row(int(item))
		c.Counts(i, 0, func(first int, together, divisors []uint16) {
			least := max(1, list[len(list)-1].share())
			for lane, count := range together {
				if uint32(count)*math.MaxUint16 < least*uint32(divisors[lane]) || count == 0 || first+lane == i {
					continue
				}
				offer(list, newEdge(item, items[first+lane], count, divisors[lane]))
				least = max(1, list[len(list)-1].share())
			}
		})
	}
}

// offer enters an edge in a descending list, unless it is too far or there already.
func offer(list []edge, e edge) {
	if e <= list[len(list)-1] || slices.Contains(list, e) {
		return
	}
	for place, held := range list {
		list[place], e = max(held, e), min(held, e)
	}
}

// edgeTable lists an item's neighbours, each as often as its edge's weight earns.
type edgeTable [32]int32

// edgeTables weighs an item's r-th edge (share / its first edge's share)² / √r, and
// gives the edge to both its ends. An item without edges lists itself.
func edgeTables(lists matrix.Dense[edge]) []edgeTable {
	eachEdge := func(visit func(from, to int32, weight float64)) {
		for i := range int32(lists.Rows) {
			list := lists.Row(int(i))
			for rank, e := range list {
				if e == 0 {
					break
				}
				ratio := float64(e.share()) / float64(list[0].share())
				weight := ratio * ratio / math.Sqrt(float64(rank+1))
				visit(i, e.item(), weight)
				visit(e.item(), i, weight)
			}
		}
	}
	totals := make([]float64, lists.Rows)
	eachEdge(func(from, _ int32, weight float64) { totals[from] += weight })

	tables := make([]edgeTable, lists.Rows)
	for i := range tables {
		for slot := range tables[i] {
			tables[i][slot] = int32(i)
		}
	}
	sums := make([]float64, lists.Rows)
	slots := func(item int32) int { return int(math.Round(sums[item] / totals[item] * float64(len(edgeTable{})))) }
	eachEdge(func(from, to int32, weight float64) {
		lo := slots(from)
		sums[from] += weight
		for slot, hi := lo, slots(from); slot < hi; slot++ {
			tables[from][slot] = to
		}
	})
	return tables
}
