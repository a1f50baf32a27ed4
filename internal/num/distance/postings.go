package distance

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
	entries := starts[features+1]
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
	for e, f := range u.features {
		for at, hi, own := uint(starts[f]), min(uint(starts[f+1]), uint(len(items))), u.values[e]; at < hi; at++ {
			products[items[at]] += own * values[at]
		}
	}
}
