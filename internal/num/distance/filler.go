package distance

import (
	"iter"
	"sync"

	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// filler is Source.fill.
type filler func(tile matrix.Dense[float64], row, col int)

// folder folds term over rows of queries and rows of items.
func folder(term kernel.Term, queries, items matrix.Dense[float64]) filler {
	panel := NewPanel(items.Stream())
	return func(tile matrix.Dense[float64], row, col int) {
		panel.Fold(term, tile, queries.Data[row*queries.Cols:], col)
	}
}

// averaged is the mean, over the features, of min(1, |u − v|).
func averaged(rows matrix.Dense[float64]) filler {
	sums := folder(kernel.CappedDifference, rows, rows)
	return func(tile matrix.Dense[float64], row, col int) {
		sums(tile, row, col)
		for i := range tile.Data {
			tile.Data[i] /= float64(rows.Cols)
		}
	}
}

// rowwise makes a filler for n items of a function that sets d[b] to the
// distance between items i and j+b.
func rowwise(n int, measure func(d []float64, i, j int)) filler {
	return func(tile matrix.Dense[float64], row, col int) {
		for i := row; i < row+tile.Rows; i++ {
			measure(tile.Row(i - row)[:min(tile.Cols, n-col)], i, col)
		}
	}
}

// blockItems is how many items a filler that lays them out in blocks has in each: as many as a byte can number.
const blockItems = 256

// blocksOf yields the parts of items lo to hi-1 that lie in one block each.
func blocksOf(lo, hi int) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for at := lo; at < hi && yield(Span{at, min(hi, roundUp(at+1, blockItems))}); {
			at = roundUp(at+1, blockItems)
		}
	}
}

// quotient divides the tiles of one filler by those of another, with 0 for 0/0.
func quotient(numerator, denominator filler) filler {
	return combined(numerator, denominator, func(top, bottom []float64) {
		for i, v := range top {
			if v != 0 {
				top[i] = v / bottom[i]
			}
		}
	})
}

// combined fills a tile by first, and then lets join change it by the tile of second.
func combined(first, second filler, join func(dst, other []float64)) filler {
	return func(tile matrix.Dense[float64], row, col int) {
		spare := spareTiles.Get().(*[TileRows * TileCols]float64)
		defer spareTiles.Put(spare)
		other := tile
		other.Data = spare[:len(tile.Data)]
		first(tile, row, col)
		second(other, row, col)
		join(tile.Data, other.Data)
	}
}

var spareTiles = sync.Pool{New: func() any { return new([TileRows * TileCols]float64) }}
