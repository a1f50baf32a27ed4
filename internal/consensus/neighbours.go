package consensus

import "math/bits"

// link is an entry of a sparse row.
type link struct {
	to    int32
	value float32
}

// neighbours appends to dst the items that share a base cluster with item i, i
// itself included, each with the total weight of the base clusters shared.
type neighbours func(dst []link, i int) []link

// countedNeighbours weighs every base cluster 1. It compares an item with only
// those tiles that hold a member of one of its base clusters.
func countedNeighbours(e *Ensemble) neighbours {
	offsets, tiles := e.Offsets(), newLabelTiles(e.Labels)
	words := (e.Items() + 64*tileItems - 1) / (64 * tileItems)
	bases := offsets[e.Runs()]
	reach := make([]uint64, words*bases) // by word, then base cluster: a bit for each tile
	e.each(offsets, func(item, base int) {
		tile := uint(item) / tileItems
		reach[int(tile/64)*bases+base] |= 1 << (tile % 64)
	})
	return func(dst []link, i int) []link {
		var counts [tileItems]uint16
		var found [tileItems + 1]link
		for word := range words {
			var reached uint64
			for run, label := range e.Labels.Row(i) {
				if label != Missing {
					reached |= reach[word*bases+offsets[run]+int(label)]
				}
			}
			for ; reached != 0; reached &= reached - 1 {
				tile := word*64 + bits.TrailingZeros64(reached)
				tiles.matches(&counts, i, tile)
				n := 0
				for lane, count := range counts[:min(tileItems, e.Items()-tile*tileItems)] {
					found[n] = link{int32(tile*tileItems + lane), float32(count)}
					n += int((uint32(count) + 0xffff) >> 16) // 1 unless count is 0, without a branch
				}
				dst = append(dst, found[:n]...)
			}
		}
		return dst
	}
}

// weightedNeighbours takes a weight above 0 for each base cluster.
func weightedNeighbours(e *Ensemble, weights []float64) neighbours {
	offsets, members, totals := e.Offsets(), e.Members(), make([]float32, e.Items())
	return func(dst []link, i int) []link {
		first := len(dst)
		for run, label := range e.Labels.Row(i) {
			if label == Missing {
				continue
			}
			base := offsets[run] + int(label)
			weight := float32(weights[base])
			for _, j := range members.Of(base) {
				if totals[j] == 0 {
					dst = append(dst, link{to: j})
				}
				totals[j] += weight
			}
		}
		for n := first; n < len(dst); n++ {
			dst[n].value, totals[dst[n].to] = totals[dst[n].to], 0
		}
		return dst
	}
}
