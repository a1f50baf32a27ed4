package distance

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// slabFeatures are taken at a time from wide rows, so that the queries stay in the cache.
const slabFeatures = 512

// Panel holds items as kernel.Fold reads them: slab by slab, within a slab in
// groups of kernel.FoldItems, and within a group feature by feature.
type Panel struct {
	lanes, features int
	cells           []float64
}

// NewPanel returns a panel with the rows of x.
func NewPanel(x matrix.Stream[float64]) Panel {
	lanes := roundUp(x.Rows, kernel.FoldItems)
	p := Panel{lanes, x.Cols, memory.Make[float64](lanes * x.Cols)}
	_ = observations{Stream: x}.inPieces(context.Background(), kernel.FoldItems, func(first int, rows matrix.Dense[float64]) error { // only a context could fail it
		for lo := 0; lo < x.Cols; lo += slabFeatures {
			for a := range rows.Rows {
				p.set(first+a, lo, rows.Row(a)[lo:])
			}
		}
		return nil
	})
	return p
}

// slab returns the cells from item i on in the slab that starts with feature first, and its number of features.
func (p Panel) slab(i, first int) (cells []float64, features int) {
	features, lane := min(slabFeatures, p.features-first), i%kernel.FoldItems
	return p.cells[first*p.lanes+(i-lane)*features+lane:], features
}

// Set stores the features of item i.
func (p Panel) Set(i int, row []float64) {
	for first := 0; first < len(row); first += slabFeatures {
		p.set(i, first, row[first:])
	}
}

func (p Panel) set(i, first int, values []float64) {
	cells, features := p.slab(i, first)
	for f, v := range values[:min(features, len(values))] {
		cells[f*kernel.FoldItems] = v
	}
}

// Get copies the features of item i into row.
func (p Panel) Get(row []float64, i int) {
	for first := 0; first < len(row); first += slabFeatures {
		p.get(row[first:], i, first)
	}
}

func (p Panel) get(values []float64, i, first int) {
	cells, features := p.slab(i, first)
	for f := range values[:features] {
		values[f] = cells[f*kernel.FoldItems]
	}
}

// Fold sets cell (a, b) of tile to the fold of query a with item col+b. The
// queries, at most TileRows, lie row by row; tile.Cols and col are multiples of kernel.FoldItems.
func (p Panel) Fold(term kernel.Term, tile matrix.Dense[float64], queries []float64, col int) {
	if p.features > slabFeatures {
		p.foldSlabs(term, tile, col, func(values []float64, a, first int) { copy(values, queries[a*p.features+first:]) })
		return
	}
	step := cachedItems(p.features)
	for lo := 0; lo < tile.Cols; lo += step {
		items, _ := p.slab(col+lo, 0)
		kernel.Fold(term, tile.Data[lo:], tile.Cols, queries[:tile.Rows*p.features], p.features, items[:min(step, tile.Cols-lo)*p.features])
	}
}

// cachedItems returns how many items stay in the cache while every query passes over them.
func cachedItems(features int) int { return roundUp(16<<10/features, kernel.FoldItems) }

// folder compares the panel's items with each other.
func (p Panel) folder(term kernel.Term) filler {
	return func(tile matrix.Dense[float64], row, col int) {
		p.foldSlabs(term, tile, col, func(values []float64, a, first int) { p.get(values, row+a, first) })
	}
}

// squaredNorms has one for every lane.
func (p Panel) squaredNorms() []float64 {
	norms := matrix.New[float64](1, p.lanes)
	p.Fold(kernel.SquaredDifference, norms, make([]float64, p.features), 0)
	return norms.Data
}

// foldSlabs is Fold for queries that read copies out, a slab's features at a time.
func (p Panel) foldSlabs(term kernel.Term, tile matrix.Dense[float64], col int, read func(values []float64, a, first int)) {
	spare := spareTiles.Get().(*[TileRows * TileCols]float64)
	defer spareTiles.Put(spare)
	clear(tile.Data)
	for first, step := 0, cachedItems(slabFeatures); first < p.features; first += slabFeatures {
		items, features := p.slab(col, first)
		queries := matrix.Dense[float64]{Rows: tile.Rows, Cols: features, Data: spare[:tile.Rows*features]}
		for a := range tile.Rows {
			read(queries.Row(a), a, first)
		}
		for lo := 0; lo < tile.Cols; lo += step {
			parts := Tile(spare[len(queries.Data):], tile.Rows, min(step, tile.Cols-lo))
			kernel.Fold(term, parts.Data, parts.Cols, queries.Data, features, items[lo*features:][:parts.Cols*features])
			for a := range tile.Rows {
				joinParts(term, tile.Row(a)[lo:][:parts.Cols], parts.Row(a))
			}
		}
	}
}

func joinParts(term kernel.Term, sums, parts []float64) {
	if term == kernel.LargestDifference {
		kernel.Raise(sums, parts)
	} else {
		floats.Add(sums, parts)
	}
}
