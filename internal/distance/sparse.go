package distance

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/matrix"
)

// sparseRow is the features of an item that are not 0, ascending, and their values.
type sparseRow struct {
	features []int32
	values   []float64
}

type sparseRows []sparseRow

const (
	sparseShare    = 1.0 / 16 // of the cells: with no more set, sparse rows are never much slower
	sparseFeatures = 256      // the fewest that are worth it
)

// StaysSparse reports whether the metric needs memory only for the cells that are set, given their share.
func (m Metric) StaysSparse(features int, share float64) bool {
	return features >= sparseFeatures && share <= sparseShare && slices.Contains([]string{"euclidean", "sqeuclidean", "cosine"}, m.Canonical())
}

// compress returns the rows of x without their zeros, or nil unless squared distances are quicker that way.
func compress(ctx context.Context, x observations) (sparseRows, error) {
	const (
		sampledRows = 64
		// What a feature costs, in features of a dense pair: where both items have it, and where the first has.
		sharedCost, ownCost = 16, 1
	)
	if x.Cols < sparseFeatures {
		return nil, nil
	}
	holders, sampled := make([]float64, x.Cols), min(x.Rows, sampledRows)
	row := matrix.New[float64](1, x.Cols)
	for s := range sampled {
		x.Read(row, s*x.Rows/sampled)
		for f, v := range row.Data {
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
	if cost > float64(x.Cols)/2 && matrix.Sum(holders) > 2*sparseShare*float64(sampled*x.Cols) { // twice, as it is a sample
		return nil, nil
	}
	rows := make(sparseRows, x.Rows)
	return rows, x.each(ctx, func(i int, row []float64) error {
		features, count := make([]int32, 0, 64), 0
		for f, v := range row {
			if v != 0 {
				features, row[count] = append(features, int32(f)), v
				count++
			}
		}
		rows[i] = sparseRow{slices.Clone(features), slices.Clone(row[:count])}
		return nil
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
	entries := starts[features+1] + 1 // with one to spare, so that every start is a place
	p, next := postings{starts, make([]uint8, entries), make([]float64, entries)}, starts[1:]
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
	starts, items, values := p.starts, p.items, p.values[:len(p.items)]
	for _, f := range u.features { // adds nothing, but lets the cache misses of all the short lists overlap
		products[items[starts[f]]] += 0 * values[starts[f]]
	}
	for e, f := range u.features {
		for at, hi, own := uint(starts[f]), min(uint(starts[f+1]), uint(len(items))), u.values[e]; at < hi; at++ {
			products[items[at]] += own * values[at]
		}
	}
}
