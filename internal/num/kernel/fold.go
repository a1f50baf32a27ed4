package kernel

import "math"

// Term is what one feature adds to the comparison of u and v.
type Term int

// The terms of Fold.
const (
	SquaredDifference  Term = iota // (u − v)², by a fused multiply-add
	AbsoluteDifference             // |u − v|
	LargestDifference              // |u − v|, keeping the largest in place of a sum
	RelativeDifference             // |u − v| / (|u| + |v|), and 0 for 0/0
	CappedDifference               // min(1, |u − v|), and 0 for NaN
	Product                        // u·v, by a fused multiply-add
)

// FoldItems is the number of items in a group. Fold is quickest for queries in multiples of four.
const FoldItems = 8

// Fold compares queries, which lie row by row, with whole groups of items, which
// lie feature by feature within a group. It sets dst[q·stride + i] to the sum of
// term over the features of query q and item i. Values are finite, but for NaN
// under CappedDifference. Meanwhile it may prefetch the groups that follow.
func Fold(term Term, dst []float64, stride int, queries []float64, features int, items []float64) {
	count, groups := len(queries)/features, len(items)/(features*FoldItems)
	_, _ = items[groups*features*FoldItems-1], dst[(count-1)*stride+groups*FoldItems-1]
	fold(term, dst, stride, queries, count, features, items, groups)
}

func foldGo(term Term, dst []float64, stride int, queries []float64, count, features int, items []float64, groups int) {
	for group := range groups {
		for q := range count {
			var sums [FoldItems]float64
			for f, query := range queries[q*features:][:features] {
				for lane, item := range items[(group*features+f)*FoldItems:][:FoldItems] {
					sums[lane] = term.add(sums[lane], item, query)
				}
			}
			copy(dst[q*stride+group*FoldItems:], sums[:])
		}
	}
}

func (t Term) add(sum, u, v float64) float64 {
	gap := math.Abs(u - v)
	switch {
	case t == Product:
		return math.FMA(u, v, sum)
	case !(gap > 0):
		return sum
	case t == SquaredDifference:
		return math.FMA(gap, gap, sum)
	case t == AbsoluteDifference:
		return sum + gap
	case t == LargestDifference:
		return max(sum, gap)
	case t == RelativeDifference:
		if share := gap / (math.Abs(u) + math.Abs(v)); share > 0 { // not ∞/∞
			return sum + share
		}
		return sum
	default:
		return sum + min(1, gap)
	}
}
