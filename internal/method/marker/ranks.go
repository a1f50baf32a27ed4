package marker

import (
	"cmp"
	"math"
	"slices"
)

// ranker ranks the items by one column after another. Zeros are not listed: they are one tie.
// It is for one goroutine.
type ranker struct {
	Items
	allWeights, allSquares []float64 // of each group

	// The column's values other than zero, and their items.
	values []float64
	items  []int32

	// By group, over the items that have a value:
	weights, squares []float64 // Σw and Σw²
	nonzero          []float64 // Σw where the value is not zero
	rankSums         []float64 // Σw·r, where r is the weight below the value less half of all, and half of its tie

	total  float64 // Σw
	untied float64 // 1 − Σt³, where t is each tie's share of the total

	keys, spare []uint64
}

func newRanker(items Items) *ranker {
	r := &ranker{Items: items.scaled()}
	r.allWeights, r.allSquares = r.totals()
	for _, sums := range []*[]float64{&r.weights, &r.squares, &r.nonzero, &r.rankSums} {
		*sums = make([]float64, items.K+1)
	}
	return r
}

// begin starts a column of zeros.
func (r *ranker) begin() {
	r.values, r.items = r.values[:0], r.items[:0]
	for _, sums := range [][]float64{r.weights, r.squares, r.nonzero, r.rankSums} {
		clear(sums)
	}
}

// set gives an item a value other than zero, or NaN for none. Until rank, weights and squares sum the latter.
func (r *ranker) set(item int32, value float64) {
	group, w := r.Groups[item], r.Weights[item]
	if math.IsNaN(value) {
		r.weights[group] += w
		r.squares[group] += float64(w * w)
		return
	}
	r.nonzero[group] += w
	r.values, r.items = append(r.values, value), append(r.items, item)
}

// rank completes the sums.
func (r *ranker) rank() {
	r.total = 0
	zeros := 0.0
	for group := range r.weights {
		r.weights[group] = r.allWeights[group] - r.weights[group]
		r.squares[group] = r.allSquares[group] - r.squares[group]
		r.total += r.weights[group]
		zeros += r.weights[group] - r.nonzero[group]
	}
	sorted := r.sorted()
	negative, _ := slices.BinarySearchFunc(sorted, 0.0, func(key uint64, zero float64) int { return cmp.Compare(r.values[uint32(key)], zero) })
	r.untied = 1
	below := r.rankTies(sorted[:negative], -r.total/2)
	for group := range r.weights {
		r.rankSums[group] += float64((r.weights[group] - r.nonzero[group]) * (below + zeros/2))
	}
	r.untied -= cube(zeros / r.total)
	r.rankTies(sorted[negative:], below+zeros)
}

// rankTies adds the ranks of some sorted values, which begin at below, and returns where they end.
func (r *ranker) rankTies(sorted []uint64, below float64) float64 {
	perWeight := 1 / r.total
	for lo, hi := 0, 0; lo < len(sorted); lo = hi {
		tie, value := 0.0, r.values[uint32(sorted[lo])]
		for ; hi < len(sorted) && r.values[uint32(sorted[hi])] == value; hi++ {
			tie += r.Weights[r.items[uint32(sorted[hi])]]
		}
		for _, key := range sorted[lo:hi] {
			item := r.items[uint32(key)]
			r.rankSums[r.Groups[item]] += float64(r.Weights[item] * (below + tie/2))
		}
		r.untied -= cube(tie * perWeight)
		below += tie
	}
	return below
}

func cube(x float64) float64 { return float64(x * x * x) }

// varies reports whether the ranked column has two different values, beyond rounding.
func (r *ranker) varies() bool { return r.untied > 1e-12 }

// sorted returns keys in the order of the values. A key's low half is the value's place,
// and its high half is the value's own, turned so that integers compare as the numbers do.
func (r *ranker) sorted() []uint64 {
	r.keys = r.keys[:0]
	for place, value := range r.values {
		bits := math.Float64bits(value)
		bits ^= uint64(int64(bits)>>63) | 1<<63
		r.keys = append(r.keys, bits>>32<<32|uint64(place))
	}
	r.sortKeys()
	byValue := func(a, b uint64) int { return cmp.Compare(r.values[uint32(a)], r.values[uint32(b)]) }
	for lo, hi := 0, 0; lo < len(r.keys); lo = hi {
		for hi < len(r.keys) && r.keys[hi]>>32 == r.keys[lo]>>32 {
			hi++
		}
		if hi-lo > 1 {
			slices.SortFunc(r.keys[lo:hi], byValue)
		}
	}
	return r.keys
}

// sortKeys sorts long lists by radix, a byte of the high half at a time, which is several times faster.
func (r *ranker) sortKeys() {
	if len(r.keys) < 64 {
		slices.Sort(r.keys)
		return
	}
	var starts [4][256]int32
	for _, key := range r.keys {
		starts[0][byte(key>>32)]++
		starts[1][byte(key>>40)]++
		starts[2][byte(key>>48)]++
		starts[3][byte(key>>56)]++
	}
	from, to := r.keys, slices.Grow(r.spare[:0], len(r.keys))[:len(r.keys)]
	for digit := range starts {
		next, start, shift := &starts[digit], int32(0), (32+8*digit)&63
		for b, count := range next {
			next[b], start = start, start+count
		}
		for _, key := range from {
			to[next[byte(key>>shift)]] = key
			next[byte(key>>shift)]++
		}
		from, to = to, from
	}
	r.keys, r.spare = from, to
}
