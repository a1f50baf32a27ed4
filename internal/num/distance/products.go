package distance

import (
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// ‖u − v‖² is ‖u‖² + ‖v‖² − 2u·v, which takes half the operations. Under these
// shares of ‖u‖² + ‖v‖², too many of its bits have cancelled.
const (
	cancelled        = 0x1p-8
	roughlyCancelled = 0x1p-3 // in single precision
)

// fromProducts gives squared distances from the tiles of products, and where those cancel, from the tiles of direct.
func fromProducts(products, direct filler, squaredNorms []float64, share float64) filler {
	return func(tile matrix.Dense[float64], row, col int) {
		products(tile, row, col)
		group := make([]float64, kernel.FoldItems)
		for i := row; i < row+tile.Rows; i++ {
			d, own, redone := tile.Row(i-row), squaredNorms[i], -1
			for b, norm := range squaredNorms[col:min(len(squaredNorms), col+len(d))] {
				d[b] = own + norm - 2*d[b]
				if d[b] >= share*(own+norm) {
					continue
				}
				d[b] = 0
				if col+b == i {
					continue
				}
				if first := b - b%len(group); first != redone {
					direct(Tile(group, 1, 1), i, col+first)
					redone = first
				}
				d[b] = group[b-redone]
			}
		}
	}
}

// seldomCancels reports whether x has many rows, and no pair of a sample falls under the share.
// A pair that does takes fromProducts as long as a few hundred others.
func seldomCancels(x matrix.Stream[float64], share float64) bool {
	const sampled, minItems = 2 * TileRows, 256
	if x.Rows < minItems {
		return false
	}
	items := make([]int32, sampled)
	for s := range items {
		items[s] = int32(s*x.Rows/sampled + int(random.Mix(uint64(s))%uint64(x.Rows/sampled)))
	}
	sample, tile := NewPanel(x.Select(items)), matrix.New[float64](TileRows, sampled)
	norms := sample.squaredNorms()
	for row := 0; row < sampled; row += TileRows {
		sample.folder(kernel.SquaredDifference)(tile, row, 0)
		for i := row; i < row+TileRows; i++ {
			for j, square := range tile.Row(i - row)[:i] {
				if square < share*(norms[i]+norms[j]) {
					return false
				}
			}
		}
	}
	return true
}
