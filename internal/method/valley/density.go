// Package valley measures the evidence that two groups of points are parted by a
// stretch of lower density. A Gaussian, a box and any other log-concave cloud has
// no such stretch, so the evidence tells clusters from mere slices.
package valley

import (
	"context"
	"math"

	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
)

// Density is the density around some points, estimated at the centres of small
// pieces and between neighbouring ones. It is for one goroutine at a time.
type Density struct {
	points  matrix.Dense[float32]
	pieces  numbering.Members
	masses  []float32
	centres matrix.Dense[float32]
	first   int // the smallest radius, as bits
	heights []counts
	links   []link
	saddles []counts      // at the links' midpoints
	passes  [radii]passes // each made when first needed
	margins [2][]float32  // room for Dip

	neighbours []neighbours // by point
	sides      []side       // by point; all outside between calls
}

// NewDensity takes points in at least two pieces, none empty. Each point is one observation, and may be in no piece.
func NewDensity(ctx context.Context, points matrix.Dense[float32], pieces numbering.Members) (*Density, error) {
	l := &Density{points: points, pieces: pieces}
	l.findCentres()
	links, spacing, err := linkCentres(ctx, l.centres)
	if err != nil {
		return nil, err
	}
	// Smaller balls than the pieces' spacing would see the holes of a lattice.
	l.first = min(max(0, int(math.Float32bits(spacing)>>radiusBits)-2), int(math.Float32bits(math.MaxFloat32)>>radiusBits)-radii)
	l.links = links
	heights, err := l.measureHeights(ctx)
	if err != nil {
		return nil, err
	}
	l.heights, l.saddles = heights[:l.centres.Rows], heights[l.centres.Rows:]
	return l, l.findNeighbours(ctx)
}

func (l *Density) findCentres() {
	l.centres, l.masses = matrix.New[float32](l.pieces.Len(), l.points.Cols), make([]float32, l.pieces.Len())
	for p := range l.masses {
		l.masses[p] = float32(len(l.pieces.Of(p)))
		meanOf(l.centres.Row(p), l.points, l.pieces.Of(p))
	}
}

// rowsOf returns the points of some pieces.
func (l *Density) rowsOf(pieces []int32) (rows []int32) {
	for _, piece := range pieces {
		rows = append(rows, l.pieces.Of(int(piece))...)
	}
	return rows
}

// meanOf sets dst to the mean of some rows.
func meanOf(dst []float32, m matrix.Dense[float32], rows []int32) {
	sums := make([]float64, len(dst))
	for _, i := range rows {
		for j, x := range m.Row(int(i)) {
			sums[j] += float64(x)
		}
	}
	for j, sum := range sums {
		dst[j] = float32(sum / float64(len(rows)))
	}
}
