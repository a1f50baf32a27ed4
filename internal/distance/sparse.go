package distance

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/parallel"
)

// sparseRow is the features of an item that are not 0, ascending, and their values.
type sparseRow struct {
	features []int32
	values   []float64
}

type sparseRows []sparseRow

// compress returns the rows of x without their zeros, or nil unless squared distances are quicker that way.
func compress(ctx context.Context, x matrix.Dense[float64]) (sparseRows, error) {
	const (
		fewestFeatures = 256
		sampledRows    = 64
		// What a feature costs, in features of a dense pair: where both items have it, and where the first has.
		sharedCost, ownCost = 16, 1
	)
	if x.Cols < fewestFeatures {
		return nil, nil
	}
	holders, sampled := make([]float64, x.Cols), min(x.Rows, sampledRows)
	for s := range sampled {
		for f, v := range x.Row(s * x.Rows / sampled) {
			if v != 0 {
				holders[f]++
			}
		}
	}
	cost := 0.0
	for _, count := range holders {
		share := count / float64(sampled)
		cost += share * (sharedCost*share + ownCost)
	}
	if !(cost < float64(x.Cols)/2) {
		return nil, nil
	}
	rows := make(sparseRows, x.Rows)
	return rows, parallel.Spans(ctx, x.Rows, TileRows, func(lo, hi int) {
		var row sparseRow
		for i := lo; i < hi; i++ {
			row.features, row.values = row.features[:0], row.values[:0]
			for f, v := range x.Row(i) {
				if v != 0 {
					row.features, row.values = append(row.features, int32(f)), append(row.values, v)
				}
			}
			rows[i] = sparseRow{slices.Clone(row.features), slices.Clone(row.values)}
		}
	})
}

// points returns the rows under the squared Euclidean distance.
func (s sparseRows) points() *Points {
	return Points{count: len(s), sparse: true, over: func(items []int32) filler {
		if items == nil {
			return s.filler()
		}
		return sparseRows(matrix.Pick(s, items)).filler()
	}}.ready()
}

// filler takes ‖u − v‖² as ‖u‖² + ‖v‖² − 2u·v, which needs only the features that
// both have. Where that would cancel more than a few bits, it takes the differences.
func (s sparseRows) filler() filler {
	const cancelled = 0x1p-8
	norms, features := make([]float64, len(s)), 0
	for i, row := range s {
		if norms[i] = matrix.Dot(row.values, row.values); len(row.features) > 0 {
			features = max(features, int(row.features[len(row.features)-1])+1)
		}
	}
	var blocks []postings
	for block := range slices.Chunk(s, blockItems) {
		blocks = append(blocks, newPostings(block, features))
	}
	return func(tile matrix.Dense[float64], row, col int) {
		for part := range blocksOf(col, min(len(s), col+tile.Cols)) {
			for i := row; i < row+tile.Rows; i++ {
				var products [blockItems]float64
				blocks[part.Lo/blockItems].multiply(&products, s[i])
				d := tile.Row(i - row)[part.Lo-col : part.Hi-col]
				for b, norm := range norms[part.Lo:][:len(d)] {
					both := norms[i] + norm
					if d[b] = both - 2*products[uint8(part.Lo+b)]; d[b] < cancelled*both {
						d[b] = s[i].squaredDistance(s[part.Lo+b])
					}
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

// postings lists, feature by feature, the items of one block that have it.
type postings struct {
	starts []int32 // of each feature's entries
	items  []uint8
	values []float64
}

func newPostings(block sparseRows, features int) postings {
	starts := make([]int32, features+2)
	for _, row := range block {
		for _, f := range row.features {
			starts[f+2]++
		}
	}
	for f := range features {
		starts[f+2] += starts[f+1]
	}
	p, next := postings{starts, make([]uint8, starts[features+1]), make([]float64, starts[features+1])}, starts[1:]
	for item, row := range block {
		for e, f := range row.features {
			p.items[next[f]], p.values[next[f]] = uint8(item), row.values[e]
			next[f]++ // and so ends as the start of the next feature
		}
	}
	return p
}

// multiply adds the dot product of u with each item.
func (p *postings) multiply(products *[blockItems]float64, u sparseRow) {
	for e, f := range u.features {
		lo, hi, own := p.starts[f], p.starts[f+1], u.values[e]
		items, values := p.items[lo:hi], p.values[lo:hi]
		for at, value := range values[:len(items)] {
			products[items[at]] += own * value
		}
	}
}
