package consensus

import (
	"math/bits"

	"github.com/concord/concord/internal/core/memory"
)

// neighbours adds to a row the items that share a base cluster with item i, each
// with the total weight of the base clusters shared.
type neighbours func(row *rowBuilder, i int)

// countedNeighbours weighs every base cluster 1. It compares an item with only
// those tiles that hold a member of one of its base clusters.
func countedNeighbours(e *Ensemble) neighbours {
	offsets, tiles := e.Offsets(), newLabelTiles(e.Labels)
	words := (e.Items() + 64*tileItems - 1) / (64 * tileItems)
	bases := offsets[e.Runs()]
	reach := memory.Table[uint64](words, bases) // by word, then base cluster: a bit for each tile
	e.each(offsets, func(item, base int) {
		tile := uint(item) / tileItems
		reach[int(tile/64)*bases+base] |= 1 << (tile % 64)
	})
	var counts [tileItems]uint16
	return func(row *rowBuilder, i int) {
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
				addTile(row, tile*tileItems, counts[:min(tileItems, e.Items()-tile*tileItems)])
			}
		}
	}
}

// addTile passes over stretches without a match.
func addTile(row *rowBuilder, first int, counts []uint16) {
	const stretch = 16
	for ; len(counts) >= stretch; first, counts = first+stretch, counts[stretch:] {
		if [stretch]uint16(counts) != [stretch]uint16{} {
			row.addCounts(first, counts[:stretch])
		}
	}
	row.addCounts(first, counts)
}

// weightedNeighbours takes a weight above 0 for each base cluster.
func weightedNeighbours(e *Ensemble, weights []float64) neighbours {
	offsets, members := e.Offsets(), e.Members()
	var links []link
	return func(row *rowBuilder, i int) {
		for run, label := range e.Labels.Row(i) {
			if label == Missing {
				continue
			}
			base := offsets[run] + int(label)
			links = links[:0]
			for _, j := range members.Of(base) {
				links = append(links, link{j, float32(weights[base]) * row.weights[j]})
			}
			row.addLinks(links)
		}
	}
}
