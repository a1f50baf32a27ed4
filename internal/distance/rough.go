package distance

import (
	"math"
	"slices"
	"sync"

	"github.com/concord/concord/internal/kernel"
	"github.com/concord/concord/internal/matrix"
)

// Rough returns source in single precision, which is twice as fast, if its
// distances are Euclidean, take a while, and are between values that single
// precision holds exactly. No digits cancel, so each is right to about 10⁻⁶.
// Any other source is returned as it is.
func Rough(source Source) Source {
	const fewestItems, fewestFeatures = 1024, 32
	p, computed := source.(*Points)
	if !computed || !p.rooted || p.sparse || p.count < fewestItems || p.coordinates.Cols < fewestFeatures || slices.ContainsFunc(p.coordinates.Data, needsDouble) {
		return source
	}
	rough := *p
	rough.over = func(items []int32) filler {
		return singleFiller(selectRows(matrix.Convert[float32](p.coordinates), items))
	}
	return rough.ready()
}

// needsDouble reports whether single precision would round v, or could not hold the square of a difference from it.
func needsDouble(v float64) bool {
	size := math.Abs(v)
	return float64(float32(v)) != v || size > 0x1p50 || size < 0x1p-40 && v != 0
}

// singleFiller gives squared Euclidean distances.
func singleFiller(x matrix.Dense[float32]) filler {
	var blocks []*kernel.Tiles
	for block := range blocksOf(0, x.Rows) {
		blocks = append(blocks, kernel.NewTiles(x.Span(block.Lo, block.Hi)))
	}
	spares := sync.Pool{New: func() any { return new([TileRows * blockItems]float32) }}
	return func(tile matrix.Dense[float64], row, col int) {
		spare := spares.Get().(*[TileRows * blockItems]float32)
		defer spares.Put(spare)
		for part := range blocksOf(col, min(x.Rows, col+tile.Cols)) {
			block := blocks[part.Lo/blockItems]
			squares := matrix.Dense[float32]{Rows: tile.Rows, Cols: block.Rows, Data: spare[:]}
			kernel.SquaredDistances(squares, x.Span(row, row+tile.Rows), block)
			for a := range tile.Rows {
				d := tile.Row(a)[part.Lo-col : part.Hi-col]
				for b, square := range squares.Row(a)[part.Lo%blockItems:][:len(d)] {
					d[b] = float64(square)
				}
			}
		}
	}
}
