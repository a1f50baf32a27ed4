package consensus

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"github.com/concord/concord/internal/core/memory"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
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
	hashes := make([]uint64, runs.Cols)
	if err := addColours(ctx, hashes, runs, nameColours(clusters)); err != nil {
		return nil, err
	}
	g := &Given{Ensemble: &Ensemble{Clusters: clusters, Pairwise: true}, Of: make([]int32, runs.Cols)}
	if err := g.merge(ctx, keys, hashes); err != nil {
		return nil, err
	}
	return g, g.copyLabels(ctx, runs)
}

// nameColours gives each label a colour of its own, and a gap none.
func nameColours(clusters []int) [][]uint64 {
	colours := make([][]uint64, len(clusters))
	for run, count := range clusters {
		colours[run] = make([]uint64, count+1)
		for label := range count {
			colours[run][label+1] = random.Mix(uint64(run+1)<<16 | uint64(label))
		}
	}
	return colours
}

// merge makes a row of the items that have the same hash, unless it is 0. Rows are
// in the order of their keys, and then of their first items.
func (g *Given) merge(ctx context.Context, keys, hashes []uint64) error {
	bucketBits := bits.Len(uint(len(keys) >> 12)) // so that a bucket's map fits in the cache
	for i, key := range keys {
		g.Of[i] = int32(key >> (64 - bucketBits))
		if hashes[i] == 0 {
			g.Of[i] = Aside
		}
	}
	buckets, turns := numbering.Group(g.Of, 1<<bucketBits), parallel.NewTurns(1<<bucketBits)
	return parallel.Try(ctx, buckets.Len(), func(b int) error {
		defer turns.End(b)
		type row struct {
			key            uint64
			number, copies int32
		}
		var rows []row
		items := buckets.Of(b)
		numbers, of := make(map[uint64]int32, min(len(items), 1<<12)), make([]int32, len(items))
		for i, hash := range matrix.Pick(hashes, items) {
			number, seen := numbers[hash]
			if !seen {
				number = int32(len(rows))
				numbers[hash], rows = number, append(rows, row{key: keys[items[i]], number: number})
			}
			of[i] = number
			rows[number].copies++
		}
		slices.SortFunc(rows, func(a, b row) int {
			if a.key != b.key {
				return cmp.Compare(a.key, b.key)
			}
			return int(a.number - b.number)
		})
		places := make([]int32, len(rows))
		err := turns.Take(ctx, b, func() error {
			for _, r := range rows {
				places[r.number] = int32(len(g.keys))
				g.keys, g.Weights = append(g.keys, r.key), append(g.Weights, float64(r.copies))
			}
			return nil
		})
		for i, item := range items {
			g.Of[item] = places[of[i]]
		}
		return err
	})
}

// copyLabels gives each row the labels of its items, numbered in order of appearance.
func (g *Given) copyLabels(ctx context.Context, runs matrix.Dense[uint16]) error {
	firsts := make([]int32, len(g.keys))
	for item, row := range slices.Backward(g.Of) {
		if row != Aside {
			firsts[row] = int32(item)
		}
	}
	numbers := make([][]uint16, runs.Rows) // by run and label + 1
	err := parallel.For(ctx, runs.Rows, func(run int) {
		number, labels, next := slices.Repeat([]uint16{Missing}, g.Clusters[run]+1), runs.Row(run), 0
		for row := 0; row < len(firsts) && next < g.Clusters[run]; row++ {
			if label := labels[firsts[row]]; label != Missing && number[label+1] == Missing {
				number[label+1] = uint16(next)
				next++
			}
		}
		numbers[run] = number
	})
	if err != nil {
		return err
	}
	g.Labels = matrix.New[uint16](len(firsts), runs.Rows)
	return parallel.Spans(ctx, runs.Cols, 256, func(lo, hi int) {
		block := matrix.New[uint16](hi-lo, runs.Rows)
		for run, number := range numbers {
			for i, label := range runs.Row(run)[lo:hi] {
				block.Data[i*block.Cols+run] = number[label+1]
			}
		}
		for i, row := range g.Of[lo:hi] {
			if row != Aside && (len(firsts) == len(g.Of) || int(firsts[row]) == lo+i) {
				copy(g.Labels.Row(int(row)), block.Row(i))
			}
		}
	})
}

// structuralKeys hashes each item's place in the ensemble, by colour refinement:
// a base cluster's colour is the hash of its members' keys, and an item's key that
// of its base clusters' colours. Sums make both blind to order and names.
func structuralKeys(ctx context.Context, runs matrix.Dense[uint16], clusters []int) ([]uint64, error) {
	const rounds = 3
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
		if err == nil {
			err = addColours(ctx, keys, runs, colours)
		}
		if err != nil {
			return nil, err
		}
		for i, key := range keys {
			keys[i] = random.Mix(key)
		}
	}
	return keys, nil
}

// addColours adds the colours of each item's labels to its sum. They are by run and label + 1.
func addColours(ctx context.Context, sums []uint64, runs matrix.Dense[uint16], colours [][]uint64) error {
	return parallel.Spans(ctx, runs.Cols, 2048, func(lo, hi int) {
		part := sums[lo:hi]
		for run, colour := range colours {
			for i, label := range runs.Row(run)[lo:][:len(part)] {
				part[i] += colour[label+1]
			}
		}
	})
}

// ByItem returns the labels of every item, in input order, with no weights.
func (g *Given) ByItem() *Ensemble {
	labels := matrix.Dense[uint16]{Rows: len(g.Of), Cols: g.Runs(), Data: memory.Filled[uint16](len(g.Of), g.Runs(), Missing)}
	for i, row := range g.Of {
		if row != Aside {
			copy(labels.Row(i), g.Labels.Row(int(row)))
		}
	}
	return &Ensemble{Labels: labels, Clusters: g.Clusters, Pairwise: true}
}

// TypicalK is the median of the clusterings' numbers of clusters.
func (g *Given) TypicalK() int { return slices.Sorted(slices.Values(g.Clusters))[(g.Runs()-1)/2] }
