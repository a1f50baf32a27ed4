package distance

import (
	"context"
	"sync"

	"github.com/concord/concord/internal/kernel"
	"github.com/concord/concord/internal/matrix"
)

// Points is observations under a metric: a Source in O(n) memory.
type Points struct {
	// rows holds what is compared: the observations, or what the metric made of them.
	rows matrix.Dense[float64]
	// over returns the fill function for any rows of that kind.
	over    func(rows matrix.Dense[float64]) filler
	compute func() filler // made at its first use
	// straight says that the distances are the Euclidean ones between rows.
	straight bool
	quick    bool
}

// filler is Source.fill.
type filler func(tile matrix.Dense[float64], row, col int)

func newPoints(rows matrix.Dense[float64], over func(matrix.Dense[float64]) filler) *Points {
	return &Points{rows: rows, over: over, compute: sync.OnceValue(func() filler { return over(rows) })}
}

// Len returns the number of items.
func (p *Points) Len() int { return p.rows.Rows }

// Quick reports whether computing a distance again costs less than storing it.
func (p *Points) Quick() bool { return p.quick }

// Select returns the given items, in the order given, with their distances unchanged.
func (p *Points) Select(items []int32) *Points {
	selected := newPoints(p.rows.Select(items), p.over)
	selected.straight, selected.quick = p.straight, p.quick
	return selected
}

// Coordinates returns rows whose Euclidean distances are those of p, if the metric has any.
func (p *Points) Coordinates() (x matrix.Dense[float64], ok bool) { return p.rows, p.straight }

// Squares returns a source of the squared distances if that is quicker, and else source itself.
func Squares(source Source) (squares Source, squared bool) {
	p, ok := source.(*Points)
	if !ok || !p.straight {
		return source, false
	}
	quicker := newPoints(p.rows, func(rows matrix.Dense[float64]) filler { return folder(kernel.SquaredDifference, rows, rows) })
	quicker.quick = p.quick
	return quicker, true
}

func (p *Points) selected(items []int32) Source { return p.Select(items) }

func (p *Points) fill(tile matrix.Dense[float64], row, col int) { p.compute()(tile, row, col) }

// A transform returns new rows, to be compared in place of x.
type transform func(ctx context.Context, x matrix.Dense[float64]) (matrix.Dense[float64], error)

// A finish turns the sums over a number of features into distances.
type finish struct {
	apply    func(sums []float64, features int)
	straight bool
}

var (
	roots  = &finish{func(sums []float64, _ int) { kernel.Sqrt(sums) }, true}
	shares = &finish{apply: func(sums []float64, features int) {
		for i := range sums {
			sums[i] /= float64(features)
		}
	}}
)

// folded is the rule of a metric that folds one term over the features.
// Either of before and after may be nil.
func folded(term kernel.Term, before transform, after *finish) rule {
	return func(ctx context.Context, x matrix.Dense[float64], _ Metric) (_ *Points, err error) {
		if before != nil {
			if x, err = before(ctx, x); err != nil {
				return nil, err
			}
		}
		p := newPoints(x, func(rows matrix.Dense[float64]) filler {
			fold := folder(term, rows, rows)
			if after == nil {
				return fold
			}
			return func(tile matrix.Dense[float64], row, col int) {
				fold(tile, row, col)
				after.apply(tile.Data, rows.Cols)
			}
		})
		p.quick = x.Cols <= 48 && term != kernel.RelativeDifference
		p.straight = after != nil && after.straight
		return p, nil
	}
}

// folder folds term over rows of queries and rows of items.
func folder(term kernel.Term, queries, items matrix.Dense[float64]) filler {
	panel := NewPanel(items)
	return func(tile matrix.Dense[float64], row, col int) {
		panel.Fold(term, tile, queries.Data[row*queries.Cols:], col)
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
