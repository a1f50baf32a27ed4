package distance

import (
	"context"

	"github.com/concord/concord/internal/kernel"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/memory"
	"github.com/concord/concord/internal/parallel"
)

// Panel holds items as kernel.Fold reads them: in groups of kernel.FoldItems,
// and within a group feature by feature.
type Panel struct {
	features int
	cells    []float64
}

// NewPanel returns a panel with the rows of x.
func NewPanel(x matrix.Dense[float64]) Panel {
	p := Panel{x.Cols, memory.Make[float64](roundUp(x.Rows, kernel.FoldItems) * x.Cols)}
	step := roundUp(1<<16/x.Cols+1, kernel.FoldItems)
	_ = parallel.Spans(context.Background(), x.Rows, step, func(lo, hi int) { // only a context could fail it
		for i := lo; i < hi; i++ {
			p.Set(i, x.Row(i))
		}
	})
	return p
}

// Set stores the features of item i.
func (p Panel) Set(i int, row []float64) {
	cells := p.from(i)
	for f, v := range row {
		cells[f*kernel.FoldItems] = v
	}
}

// Get copies the features of item i into row.
func (p Panel) Get(row []float64, i int) {
	cells := p.from(i)
	for f := range row {
		row[f] = cells[f*kernel.FoldItems]
	}
}

func (p Panel) from(i int) []float64 {
	lane := i % kernel.FoldItems
	return p.cells[(i-lane)*p.features+lane:]
}

// Fold sets cell (a, b) of tile to the fold of query a with item col+b. The
// queries, at most TileRows, lie row by row; tile.Cols and col are multiples of kernel.FoldItems.
func (p Panel) Fold(term kernel.Term, tile matrix.Dense[float64], queries []float64, col int) {
	const cachedCells = 16 << 10 // of the panel, while every query passes over them
	if p.features*kernel.FoldItems > cachedCells {
		p.foldInSlabs(term, tile, queries, col)
		return
	}
	queries = queries[:tile.Rows*p.features]
	step := roundUp(cachedCells/p.features, kernel.FoldItems)
	for lo := 0; lo < tile.Cols; lo += step {
		items := p.cells[(col+lo)*p.features : (col+min(lo+step, tile.Cols))*p.features]
		kernel.Fold(term, tile.Data[lo:], tile.Cols, queries, p.features, items)
	}
}

// slabFeatures are taken at a time from wide rows, so that the queries stay in the cache.
const slabFeatures = 512

func (p Panel) foldInSlabs(term kernel.Term, tile matrix.Dense[float64], queries []float64, col int) {
	spare := spareTiles.Get().(*[TileRows * TileCols]float64)
	defer spareTiles.Put(spare)
	parts := spare[TileRows*slabFeatures:]
	clear(tile.Data)
	for first := 0; first < p.features; first += slabFeatures {
		features := min(slabFeatures, p.features-first)
		slab := spare[:tile.Rows*features]
		for a := range tile.Rows {
			copy(slab[a*features:], queries[a*p.features+first:][:features])
		}
		for lo := 0; lo < tile.Cols; lo += kernel.FoldItems {
			kernel.Fold(term, parts, kernel.FoldItems, slab, features, p.from(col + lo)[first*kernel.FoldItems:][:features*kernel.FoldItems])
			for a := range tile.Rows {
				sums := (*[kernel.FoldItems]float64)(tile.Data[a*tile.Cols+lo:])
				for b, part := range (*[kernel.FoldItems]float64)(parts[a*kernel.FoldItems:]) {
					if term == kernel.LargestDifference {
						sums[b] = max(sums[b], part)
					} else {
						sums[b] += part
					}
				}
			}
		}
	}
}
