package consensus

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/parallel"
	"github.com/concord/concord/internal/random"
)

// Given is clusterings made elsewhere, as their distinct rows of labels. The
// order of the rows and the numbers of the labels depend on neither the order of
// the items nor the labels' names, except among items that the clusterings treat alike.
type Given struct {
	*Ensemble
	Of   []int32  // each item's row, or Aside if it has no label at all
	keys []uint64 // of the rows, ascending
}

// NewGiven takes a row of labels for each clustering, below its count of clusters.
func NewGiven(ctx context.Context, runs matrix.Dense[uint16], clusters []int) (*Given, error) {
	keys, err := structuralKeys(ctx, runs, clusters)
	if err != nil {
		return nil, err
	}
	columns := make([][]uint16, runs.Rows)
	for run := range columns {
		columns[run] = runs.Row(run)
	}
	all := &Ensemble{Labels: Transpose(columns), Clusters: make([]int, runs.Rows), Pairwise: true}
	of, count := all.groupBy(all.ByClusters())
	type row struct {
		key   uint64
		first int32
	}
	var rows []row
	weights := make([]float64, count)
	for i, group := range of {
		if weights[group]++; weights[group] == 1 && slices.ContainsFunc(all.Labels.Row(i), func(label uint16) bool { return label != Missing }) {
			rows = append(rows, row{keys[i], int32(i)})
		}
	}
	slices.SortFunc(rows, func(a, b row) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return cmp.Compare(a.first, b.first)
	})
	g := &Given{Ensemble: &Ensemble{Clusters: clusters, Pairwise: true}}
	firsts, places := make([]int32, len(rows)), slices.Repeat([]int32{Aside}, count)
	for place, r := range rows {
		firsts[place], places[of[r.first]] = r.first, int32(place)
		g.keys, g.Weights = append(g.keys, r.key), append(g.Weights, weights[of[r.first]])
	}
	g.Labels, g.Of = all.Labels.Select(firsts), matrix.Pick(places, of)
	g.renumber()
	return g, nil
}

// structuralKeys hashes each item's place in the ensemble, by colour refinement:
// a base cluster's colour is the hash of its members' keys, and an item's key that
// of its base clusters' colours. Sums make both blind to order and names.
func structuralKeys(ctx context.Context, runs matrix.Dense[uint16], clusters []int) ([]uint64, error) {
	const rounds, span = 3, 4096
	keys, colours := slices.Repeat([]uint64{1}, runs.Cols), make([][]uint64, runs.Rows)
	for range rounds {
		err := parallel.For(ctx, runs.Rows, func(run int) {
			sums := make([]uint64, clusters[run]+1) // the first is for gaps, where the label wraps round
			for i, label := range runs.Row(run) {
				sums[label+1] += keys[i]
			}
			for c, sum := range sums {
				sums[c] = random.Mix(sum ^ random.Mix(uint64(run)))
			}
			sums[0], colours[run] = 0, sums
		})
		if err != nil {
			return nil, err
		}
		err = parallel.Spans(ctx, runs.Cols, span, func(lo, hi int) {
			part := keys[lo:hi]
			for run, colour := range colours {
				for i, label := range runs.Row(run)[lo:hi] {
					part[i] += colour[label+1]
				}
			}
			for i, key := range part {
				part[i] = random.Mix(key)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// renumber numbers each run's labels in order of appearance.
func (e *Ensemble) renumber() {
	offsets := e.Offsets()
	numbers, next := slices.Repeat([]uint16{Missing}, offsets[e.Runs()]), make([]uint16, e.Runs())
	for i := range e.Items() {
		row := e.Labels.Row(i)
		for run, label := range row {
			if label == Missing {
				continue
			}
			number := &numbers[offsets[run]+int(label)]
			if *number == Missing {
				*number = next[run]
				next[run]++
			}
			row[run] = *number
		}
	}
}

// sample draws at most limit rows, the heavy ones for certain, by priority sampling
// (Duffield, Lund and Thorup 2007), and returns weights that stand for the rest too.
func (g *Given) sample(limit int, seed uint64) (rows []int32, weights []float64) {
	priorities, threshold := make([]float64, g.Items()), 0.0
	for i, weight := range g.Weights {
		rows = append(rows, int32(i))
		priorities[i] = weight * math.MaxUint64 / (float64(random.Mix(g.keys[i]^random.Mix(seed+uint64(i)))) + 1)
	}
	if len(rows) > limit {
		threshold = slices.Sorted(slices.Values(priorities))[len(rows)-limit-1]
		rows = slices.DeleteFunc(rows, func(i int32) bool { return priorities[i] <= threshold })
	}
	rows = matrix.Pick(rows, g.rows(rows).breadthFirst())
	for _, i := range rows {
		weights = append(weights, max(g.Weights[i], threshold))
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

// ByItem returns the labels of every item, in input order, with no weights.
func (g *Given) ByItem() *Ensemble {
	labels := matrix.Dense[uint16]{Rows: len(g.Of), Cols: g.Runs(), Data: slices.Repeat([]uint16{Missing}, len(g.Of)*g.Runs())}
	for i, row := range g.Of {
		if row != Aside {
			copy(labels.Row(i), g.Labels.Row(int(row)))
		}
	}
	return &Ensemble{Labels: labels, Clusters: g.Clusters, Pairwise: true}
}

// TypicalK is the median of the clusterings' numbers of clusters.
func (g *Given) TypicalK() int { return slices.Sorted(slices.Values(g.Clusters))[(g.Runs()-1)/2] }
