package distance

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// SinglePrecision returns source in single precision, which is twice as fast, if its
// distances are Euclidean, take a while, and are between values that single
// precision holds exactly. Few digits cancel, so each is right to 10⁻⁵, and most to 10⁻⁶.
// Any other source is returned as it is.
func SinglePrecision(ctx context.Context, source Source) (Source, error) {
	const minItems, minFeatures = 1024, 32
	p, computed := source.(*Points)
	if !computed || !p.rooted || p.sparse || p.count < minItems || p.coordinates.Cols < minFeatures {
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
	if err != nil {
		return nil, err
	}
	multiplies := x.Cols >= wideFeatures && seldomCancels(x.Stream, roughlyCancelled)
	rough := Points{count: p.count, rooted: true, coordinates: x, over: func(items []int32) filler { return singleFiller(slabs, items, multiplies) }}.ready()
	if x.Rows <= x.Cols { // the matrix is no larger than the rows, and whole rows of it are the quickest to compute
		return Condense(ctx, rough)
	}
	return rough, nil
}

var errNeedsDouble = errors.New("a value needs double precision")

// narrow converts values, unless that would round one, or the square of a difference might not fit.
func narrow(dst []float32, values []float64) bool {
	const lostBits = 1<<(52-23) - 1
	all, largest, least := uint64(0), uint64(0), uint64(math.MaxUint64)
	for j, v := range values[:len(dst)] {
		size := math.Float64bits(v) &^ (1 << 63)
		dst[j], all, largest, least = float32(v), all|size, max(largest, size), min(least, size-1) // 0 wraps around
	}
	return all&lostBits == 0 && largest <= math.Float64bits(0x1p50) && least >= math.Float64bits(0x1p-40)-1
}

// singleFiller gives the squared Euclidean distances between rows whose features lie in slabs.
func singleFiller(slabs []matrix.Dense[float32], items []int32, multiplies bool) filler {
	s := singles{slices.Clone(slabs), make([]*kernel.Tiles, len(slabs))}
	_ = parallel.For(context.Background(), len(slabs), func(at int) { // only a context could fail it
		if items != nil {
			s.slabs[at] = slabs[at].Select(items)
		}
		s.tiles[at] = kernel.NewTiles(s.slabs[at])
	})
	if !multiplies {
		return s.summing(kernel.SquaredDistances)
	}
	return fromProducts(s.summing(kernel.Multiply), s.summing(kernel.SquaredDistances), s.squaredNorms(), roughlyCancelled)
}

// singles has each slab both by rows and in tiles.
type singles struct {
	slabs []matrix.Dense[float32]
	tiles []*kernel.Tiles
}

// summing adds up, in double precision, what a kernel makes of each slab.
func (s singles) summing(block func(dst, rows matrix.Dense[float32], items *kernel.Tiles)) filler {
	spares := sync.Pool{New: func() any { return new([TileRows * (TileCols + kernel.Lanes)]float32) }}
	return func(tile matrix.Dense[float64], row, col int) {
		spare := spares.Get().(*[TileRows * (TileCols + kernel.Lanes)]float32)
		defer spares.Put(spare)
		clear(tile.Data)
		lo, hi := col-col%kernel.Lanes, min(s.slabs[0].Rows, col+tile.Cols)
		parts := matrix.Dense[float32]{Rows: tile.Rows, Cols: hi - lo, Data: spare[:]}
		for at, slab := range s.slabs {
			block(parts, slab.Span(row, row+tile.Rows), s.tiles[at].Span(lo, hi))
			for a := range tile.Rows {
				addSingles(tile.Row(a)[:hi-col], parts.Row(a)[col-lo:])
			}
		}
	}
}

func (s singles) squaredNorms() []float64 {
	norms, parts := make([]float64, s.slabs[0].Rows), matrix.New[float32](1, s.slabs[0].Rows)
	for _, tiles := range s.tiles {
		kernel.SquaredDistances(parts, matrix.New[float32](1, tiles.Features), tiles)
		addSingles(norms, parts.Data)
	}
	return norms
}

func addSingles(sums []float64, parts []float32) {
	for b, part := range parts[:len(sums)] {
		sums[b] += float64(part)
	}
}
