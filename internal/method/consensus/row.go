package consensus

import "math"

// link is an entry of a sparse row.
type link struct {
	to    int32
	value float32
}

// rowBuilder adds up similarities to items by the group that each item is in now.
type rowBuilder struct {
	single  bool      // keep the largest instead of the sum
	owners  []int32   // by item
	weights []float32 // by item, as a share of the mean
	totals  []float32 // by group; 0 between rows
	touched []int32   // the first n are the groups with a total
	n       int
}

// addCounts takes the similarities to items first, first+1, …
func (b *rowBuilder) addCounts(first int, counts []uint16) {
	owners, weights := b.owners[first:][:len(counts)], b.weights[first:][:len(counts)]
	totals, touched, n, single := b.totals, b.touched, b.n, b.single
	for i, count := range counts {
		touched[n] = owners[i]
		n += accumulate(&totals[owners[i]], float32(float32(count)*weights[i]), single)
	}
	b.n = n
}

// addLinks takes entries that already count for their items' weights.
func (b *rowBuilder) addLinks(links []link) {
	owners, totals, touched, n, single := b.owners, b.totals, b.touched, b.n, b.single
	for _, l := range links {
		owner := owners[l.to]
		touched[n] = owner
		n += accumulate(&totals[owner], l.value, single)
	}
	b.n = n
}

// accumulate adds value to total, or keeps the larger if single, and returns 1 if total stops being 0. That is
// unpredictable, so it is computed without a branch.
func accumulate(total *float32, value float32, single bool) int {
	before, bits := math.Float32bits(*total), math.Float32bits(value)
	*total += value
	if single {
		*total = math.Float32frombits(max(before, bits))
	}
	return int((before - 1) & -bits >> 31)
}

// finish writes the row, times scale, over dst. It also returns the entry that is
// largest once multiplied by its group's factor, with that product.
func (b *rowBuilder) finish(dst []link, scale float32, factors []float32) (row []link, best link) {
	if cap(dst) < b.n {
		dst = make([]link, b.n+b.n/4)
	}
	row, best.to = dst[:b.n], -1
	totals := b.totals
	for i, group := range b.touched[:b.n] {
		value := totals[group] * scale
		row[i], totals[group] = link{group, value}, 0
		value *= factors[group]
		if value > best.value {
			best = link{group, value}
		}
	}
	b.n = 0
	return row, best
}
