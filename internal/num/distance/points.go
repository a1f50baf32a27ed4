package distance

import (
	"sync"

	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// Points is observations under a metric: a Source in O(n) memory.
type Points struct {
	count int
	items []int32 // the observations that were selected; nil for all
	// over returns the filler of some of the observations, or for nil of all.
	over    func(items []int32) filler
	compute func() filler // over(items), made at its first use
	// rooted says that the distances are the square roots of the filler's, which makes them Euclidean.
	rooted bool
	// coordinates, if it has columns, is rows whose squared distances are the filler's.
	coordinates   observations
	sparse, quick bool
}

// newPoints compares rows, which are the observations or what the metric has made of them.
func newPoints(rows observations, over func(matrix.Dense[float64]) filler) *Points {
	return Points{count: rows.Rows, over: func(items []int32) filler { return over(rows.selected(items).dense()) }}.ready()
}

func (p Points) ready() *Points {
	p.compute = sync.OnceValue(func() filler { return p.over(p.items) })
	return &p
}

// Len returns the number of items.
func (p *Points) Len() int { return p.count }

// Quick reports whether computing a distance again costs less than storing it.
func (p *Points) Quick() bool { return p.quick }

// Coordinates returns rows whose Euclidean distances are those of p, if the metric has any.
func (p *Points) Coordinates() (x matrix.Stream[float64], ok bool) {
	return p.coordinates.selected(p.items).Stream, p.rooted
}

// SquaredCoordinates returns rows whose squared Euclidean distances are those of
// source, if its metric has any and they are not mostly zeros.
func SquaredCoordinates(source Source) (x matrix.Stream[float64], ok bool) {
	p, computed := source.(*Points)
	if !computed || p.rooted || p.sparse || p.coordinates.Cols == 0 {
		return x, false
	}
	return p.coordinates.selected(p.items).Stream, true
}

// Squares returns a source of the squared distances if that is quicker, and else source itself.
func Squares(source Source) (squares Source, squared bool) {
	p, computed := source.(*Points)
	if !computed || !p.rooted {
		return source, false
	}
	quicker := *p
	quicker.rooted = false
	return &quicker, true
}

func (p *Points) selected(items []int32) Source {
	selected := *p
	selected.count, selected.items = len(items), append([]int32{}, items...)
	if p.items != nil {
		selected.items = matrix.Pick(p.items, items)
	}
	return selected.ready()
}

func (p *Points) fill(tile matrix.Dense[float64], row, col int) {
	if p.compute()(tile, row, col); p.rooted {
		kernel.Sqrt(tile.Data, tile.Data)
	}
}
