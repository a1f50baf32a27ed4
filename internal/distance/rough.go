package distance

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/concord/concord/internal/kernel"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/parallel"
)

// Rough returns source in single precision, which is twice as fast, if its
// distances are Euclidean, take a while, and are between values that single
// precision holds exactly. No digits cancel, so each is right to about 10⁻⁶.
// Any other source is returned as it is.
func Rough(ctx context.Context, source Source) (Source, error) {
	const fewestItems, fewestFeatures = 1024, 32
	p, computed := source.(*Points)
	if !computed || !p.rooted || p.sparse || p.count < fewestItems || p.coordinates.Cols < fewestFeatures {
		return source, nil
	}
	x := p.coordinates.selected(p.items)
	var slabs []matrix.Dense[float32]
	for first := 0; first < x.Cols; first += slabFeatures {
		slabs = append(slabs, matrix.New[float32](x.Rows, min(slabFeatures, x.Cols-first)))
	}
	err := x.each(ctx, func(i int, row []float64) error {
		for s, slab := range slabs {
			if !narrow(slab.Row(i), row[s*slabFeatures:]) {
				return errNeedsDouble
			}
		}
		return nil
	})
	if errors.Is(err, errNeedsDouble) {
		return source, nil
	}
	return Points{count: p.count, rooted: true, coordinates: x, over: func(items []int32) filler { return singleFiller(slabs, items) }}.ready(), err
}

var errNeedsDouble = errors.New("a value needs double precision")

// narrow converts values, unless that would round one, or the square of a difference might not fit.
func narrow(dst []float32, values []float64) bool {
	for j, v := range values[:len(dst)] {
		size := math.Abs(v)
		if dst[j] = float32(v); float64(dst[j]) != v || size > 0x1p50 || size < 0x1p-40 && v != 0 {
			return false
		}
	}
	return true
}

// singleFiller gives the squared Euclidean distances between rows whose features lie in slabs.
func singleFiller(slabs []matrix.Dense[float32], items []int32) filler {
	slabs, blocks := slices.Clone(slabs), make([][]*kernel.Tiles, len(slabs))
	_ = parallel.For(context.Background(), len(slabs), func(s int) { // only a context could fail it
		if items != nil {
			slabs[s] = slabs[s].Select(items)
		}
		for block := range blocksOf(0, slabs[s].Rows) {
			blocks[s] = append(blocks[s], kernel.NewTiles(slabs[s].Span(block.Lo, block.Hi)))
		}
	})
	spares := sync.Pool{New: func() any { return new([TileRows * blockItems]float32) }}
	return func(tile matrix.Dense[float64], row, col int) {
		spare := spares.Get().(*[TileRows * blockItems]float32)
		defer spares.Put(spare)
		clear(tile.Data)
		for s, slab := range slabs {
			for part := range blocksOf(col, min(slab.Rows, col+tile.Cols)) {
				block := blocks[s][part.Lo/blockItems]
				squares := matrix.Dense[float32]{Rows: tile.Rows, Cols: block.Rows, Data: spare[:]}
				kernel.SquaredDistances(squares, slab.Span(row, row+tile.Rows), block)
				for a := range tile.Rows {
					d := tile.Row(a)[part.Lo-col : part.Hi-col]
					for b, square := range squares.Row(a)[part.Lo%blockItems:][:len(d)] {
						d[b] += float64(square)
					}
				}
			}
		}
	}
}
