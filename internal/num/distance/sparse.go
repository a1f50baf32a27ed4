package distance

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// sparseRow is the features of an item that are not 0, ascending, and their values.
type sparseRow struct {
	features []int32
	values   []float64
}

type sparseRows []sparseRow

const (
	sparseShare    = 1.0 / 16 // of the cells: with no more set, compress finds the rows quicker that way
	sparseFeatures = 256      // the fewest that are worth it
)

// StaysSparse reports whether the metric needs memory only for the cells that are set, given their share.
func (m Metric) StaysSparse(features int, share float64) bool {
	return features >= sparseFeatures && share <= sparseShare && slices.Contains([]string{"euclidean", "sqeuclidean", "cosine"}, m.Canonical())
}

// MostlyZeros reports whether, by a sample, listing the rows' other cells is quicker than folding them all.
func MostlyZeros(x matrix.Stream[float64]) bool {
	const (
		sampledRows = 64
		// What a listed feature costs, in folded ones: where both items have it, and where the first has.
		sharedCost, ownCost = 16, 2
	)
	if x.Cols < sparseFeatures {
		return false
	}
	holders, sampled, nonZeros := make([]float64, x.Cols), min(x.Rows, sampledRows), matrix.NonZeros(x)
	for s := range sampled {
		features, _ := nonZeros(s * x.Rows / sampled)
		for _, f := range features {
			holders[f]++
		}
	}
	cost := 0.0
	for _, count := range holders {
		share := count / float64(sampled)
		cost += min(1, share*(sharedCost*share+ownCost))
	}
	return cost <= float64(x.Cols)/2
}

// compress returns the rows of x without their zeros, or nil unless they are MostlyZeros.
func compress(ctx context.Context, x observations) (sparseRows, error) {
	if !MostlyZeros(x.Stream) {
		return nil, nil
	}
	rows := make(sparseRows, x.Rows)
	return rows, parallel.With(ctx, x.Rows, func() func(int) error {
		nonZeros := matrix.NonZeros(x.Stream)
		return func(i int) error {
			features, values := nonZeros(i)
			rows[i] = sparseRow{slices.Clone(features), slices.Clone(values)}
			return nil
		}
	})
}

// points returns the rows under the squared Euclidean distance. The features that many
// items have are quicker to fold than to list.
func (s sparseRows) points() *Points {
	const commonShare = 0.2
	holders := make([]int, s.features())
	for _, row := range s {
		for _, f := range row.features {
			holders[f]++
		}
	}
	columns, count := make([]int, len(holders)), 0 // of the common features, from 1
	for f, held := range holders {
		if float64(held) > commonShare*float64(len(s)) {
			count++
			columns[f] = count
		}
	}
	common := matrix.New[float64](len(s), max(1, count))
	for i, row := range s {
		rare := sparseRow{row.features[:0], row.values[:0]}
		for e, f := range row.features {
			if columns[f] > 0 {
				common.Row(i)[columns[f]-1] = row.values[e]
			} else {
				rare.features, rare.values = append(rare.features, f), append(rare.values, row.values[e])
			}
		}
		s[i] = rare
	}
	return Points{count: len(s), sparse: true, over: func(items []int32) filler {
		dense, rare := inMemory(common).selected(items).dense(), s
		if items != nil {
			rare = matrix.Pick(s, items)
		}
		return rare.adding(folder(kernel.SquaredDifference, dense, dense))
	}}.ready()
}

// features returns one more than the last feature that any row has.
func (s sparseRows) features() (count int) {
	for _, row := range s {
		if len(row.features) > 0 {
			count = max(count, int(row.features[len(row.features)-1])+1)
		}
	}
	return count
}

// adding adds ‖u − v‖² to another filler's tiles, as ‖u‖² + ‖v‖² − 2u·v, which needs only the
// features that both have. Where that would cancel more than a few bits, it takes the differences.
func (s sparseRows) adding(first filler) filler {
	norms, features := make([]float64, len(s)), s.features()
	for i, row := range s {
		norms[i] = matrix.Dot(row.values, row.values)
	}
	var blocks []postings
	for block := range slices.Chunk(s, blockItems) {
		blocks = append(blocks, newPostings(block, features))
	}
	return func(tile matrix.Dense[float64], row, col int) {
		first(tile, row, col)
		for part := range blocksOf(col, min(len(s), col+tile.Cols)) {
			for i := row; i < row+tile.Rows; i++ {
				var products [blockItems]float64
				blocks[part.Lo/blockItems].multiply(&products, s[i])
				d := tile.Row(i - row)[part.Lo-col : part.Hi-col]
				for b, norm := range norms[part.Lo:][:len(d)] {
					both := norms[i] + norm
					square := both - 2*products[uint8(part.Lo+b)]
					if d[b]+square < cancelled*both {
						square = s[i].squaredDistance(s[part.Lo+b])
					}
					d[b] += square
				}
			}
		}
	}
}

func (u sparseRow) squaredDistance(v sparseRow) (sum float64) {
	for a, b := 0, 0; a < len(u.values) || b < len(v.values); {
		gap := 0.0
		inU := a < len(u.values) && (b == len(v.values) || u.features[a] <= v.features[b])
		inV := b < len(v.values) && (a == len(u.values) || v.features[b] <= u.features[a])
		if inU {
			gap, a = u.values[a], a+1
		}
		if inV {
			gap, b = gap-v.values[b], b+1
		}
		sum += gap * gap
	}
	return sum
}
