package valley

import (
	"slices"
	"sync"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// projection is a region's points, laid out for projecting.
type projection struct {
	tiles kernel.Tiles
	mean  matrix.Dense[float32] // one row
	// inward is each point's squared distance to the mean of the others: in many
	// dimensions its own pull on the mean would open a gap by itself.
	inward []float32
	filled func() bool
}

func (d *Density) projectionOf(r *Region) *projection {
	if r.projection != nil {
		return r.projection
	}
	rows := d.rowsOf(r.pieces(0))
	b := &projection{mean: matrix.New[float32](1, d.points.Cols), inward: make([]float32, len(rows))}
	meanOf(b.mean.Data, d.points, rows)
	b.tiles.Gather(d.points, rows)
	b.distances(b.inward, b.mean)
	stretch := r.mass / (r.mass - 1)
	for i := range b.inward {
		b.inward[i] *= stretch * stretch
	}
	b.filled = sync.OnceValue(func() bool { return d.isFilled(b, r.pieces(radii/2)) })
	r.projection = b
	return b
}

// isFilled reports whether the mean lies among the points, as it does in a blob and does not in
// an arc or in scattered background: it has about as many points around it as the pieces have.
func (d *Density) isFilled(b *projection, pieces []int32) bool {
	distances := make([]float32, len(b.inward))
	around := func(place matrix.Dense[float32]) counts {
		b.distances(distances, place)
		c := d.newCounter()
		for _, distance := range distances {
			c.add(distance)
		}
		return c.total()
	}
	var usual counts
	for probe := range filledProbes {
		piece := int(pieces[(2*probe+1)*len(pieces)/(2*filledProbes)])
		for radius, count := range around(d.centres.Span(piece, piece+1)) {
			usual[radius] += count / filledProbes
		}
	}
	radius := slices.IndexFunc(usual[:], func(count float32) bool { return count >= min(filledCount, float32(len(distances))/2) })
	return radius < 0 || around(b.mean)[radius] >= filledShare*usual[radius]
}

// distances sets dst to the squared distances from the region's points to one place.
func (b *projection) distances(dst []float32, place matrix.Dense[float32]) {
	kernel.SquaredDistances(matrix.Dense[float32]{Rows: 1, Cols: len(dst), Data: dst}, place, &b.tiles)
}

// Dip is the evidence that the points of two filled regions, projected on the line through their means, thin out
// between the two. It is the largest poissonRatio of a window of histogram bins against the fullest window on either
// side, whichever has fewer. It keeps its power in many dimensions, and is not Hartigan's dip statistic.
func (d *Density) Dip(a, b *Region) (evidence float64) {
	if min(a.mass, b.mass) < minProjected {
		return 0
	}
	near, far := d.projectionOf(a), d.projectionOf(b)
	fromNear, nearMean := near.margins(&d.margins[0], far)
	fromFar, farMean := far.margins(&d.margins[1], near)
	width := -(nearMean + farMean) / (dipBins - 2*outerBins)
	if !(width > 0) {
		return 0
	}
	var totals [dipBins + 1]float64 // running
	add := func(position float64) {
		if bin := (position-nearMean)/width + outerBins; bin >= 0 && bin < dipBins {
			totals[int(bin)+1]++
		}
	}
	for _, m := range fromNear {
		add(float64(m))
	}
	for _, m := range fromFar {
		add(-float64(m))
	}
	for bin := range dipBins {
		totals[bin+1] += totals[bin]
	}
	for window := 2; window <= maxWindow; window += 2 {
		fullest := func(lo, hi int) (most float64) {
			for ; lo+window <= hi; lo++ {
				most = max(most, totals[lo+window]-totals[lo])
			}
			return most
		}
		for lo := outerBins; lo+window <= dipBins-outerBins; lo++ {
			peak := min(fullest(0, lo), fullest(lo+window, dipBins))
			evidence = max(evidence, poissonRatio(peak, fullest(lo, lo+window)))
		}
	}
	if evidence > 0 && (!near.filled() || !far.filled()) {
		return 0
	}
	return evidence
}

// margins returns, for each point, its inward distance less the squared distance
// to the other's mean, and the mean of those. They lie in the memory of dst.
func (b *projection) margins(dst *[]float32, other *projection) (margins []float32, mean float64) {
	*dst = memory.Resize(*dst, len(b.inward))
	margins = *dst
	b.distances(margins, other.mean)
	for i, inward := range b.inward {
		margins[i] = inward - margins[i]
		mean += float64(margins[i])
	}
	return margins, mean / float64(len(margins))
}
