package consensus

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

const tileItems = kernel.LabelLanes

// Coassociation compares an ensemble's items, a tile at a time.
type Coassociation struct {
	e      *Ensemble
	labels labelTiles
	drawn  *labelTiles // 0 where there is a label; nil unless pairs have divisors of their own
}

// NewCoassociation lays e out for comparing.
func NewCoassociation(e *Ensemble) *Coassociation {
	c := &Coassociation{e: e, labels: newLabelTiles(e.Labels)}
	if e.dividesByPair() {
		drawn := matrix.New[uint16](e.Items(), e.Runs())
		for i, label := range e.Labels.Data {
			if label == Missing {
				drawn.Data[i] = Missing
			}
		}
		tiles := newLabelTiles(drawn)
		c.drawn = &tiles
	}
	return c
}

func (e *Ensemble) dividesByPair() bool { return e.Pairwise && slices.Contains(e.Labels.Data, Missing) }

// Counts calls visit for consecutive items j, j+1, … that cover first and all after it,
// with the runs that put each together with item i, and what to divide that by.
func (c *Coassociation) Counts(i, first int, visit func(j int, together, divisors []uint16)) {
	var together, divisors [tileItems]uint16
	if c.drawn == nil {
		for lane := range divisors {
			divisors[lane] = uint16(c.e.Runs())
		}
	}
	for j := first; j < c.e.Items(); j = (j/tileItems + 1) * tileItems {
		tile := j / tileItems
		c.labels.matches(&together, i, tile)
		if c.drawn != nil {
			c.drawn.matches(&divisors, i, tile)
		}
		lo, hi := j%tileItems, min(tileItems, c.e.Items()-tile*tileItems)
		visit(j, together[lo:hi], divisors[lo:hi])
	}
}

// Row sets dst to the co-association of item i with each item, and 1 with itself.
func (c *Coassociation) Row(dst []float32, i int) {
	c.Counts(i, 0, func(j int, together, divisors []uint16) {
		for lane, count := range together {
			dst[j+lane] = share(count, divisors[lane])
		}
	})
	dst[i] = 1
}

// Distances returns 1 − co-association for every pair.
func (c *Coassociation) Distances(ctx context.Context) (distance.Matrix[float32], error) {
	d := distance.NewMatrix[float32](c.e.Items())
	return d, parallel.For(ctx, d.N, func(i int) {
		row := d.After(i)
		c.Counts(i, i+1, func(j int, together, divisors []uint16) {
			out := row[j-i-1:][:len(together)]
			for lane, count := range together {
				out[lane] = 1
				if count > 0 {
					out[lane] = share(divisors[lane]-count, divisors[lane])
				}
			}
		})
	})
}

func share(count, divisor uint16) float32 { return float32(count) / float32(max(divisor, 1)) }

// labelTiles holds labels both by item and in the kernel's tiles. In the tiles a
// missing label has another value, so that it matches nothing.
type labelTiles struct {
	rows  matrix.Dense[uint16]
	tiles []uint16
}

func newLabelTiles(labels matrix.Dense[uint16]) labelTiles {
	const unmatched = Missing - 1
	tiles := memory.Make[uint16]((labels.Rows + tileItems - 1) / tileItems * tileItems * labels.Cols)
	for i := range labels.Rows {
		lane := tiles[i/tileItems*tileItems*labels.Cols+i%tileItems:]
		for run, label := range labels.Row(i) {
			lane[run*tileItems] = min(label, unmatched)
		}
	}
	return labelTiles{labels, tiles}
}

func (l *labelTiles) matches(counts *[tileItems]uint16, item, tile int) {
	kernel.Matches(counts, l.tiles[tile*tileItems*l.rows.Cols:], l.rows.Row(item))
}
