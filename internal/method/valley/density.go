// Package valley measures the evidence that two groups of points are parted by lower density. A Gaussian, a box or any
// other log-concave distribution has no such valley, so the evidence tells clusters from slices of one cluster. There
// are three tests: Saddle, Dip and Isolation. Each compares two counts by poissonRatio.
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
	points    matrix.Dense[float32]
	pieces    numbering.Members
	masses    []float32
	centres   matrix.Dense[float32]
	first     int // the smallest radius, as bits
	densities []counts
	links     []link
	saddles   []counts              // at the links' midpoints
	trees     [radii]bottleneckTree // each made when first needed
	margins   [2][]float32          // room for Dip

	neighbours []neighbours // by point
	sides      []side       // by point; all outside between calls
}

// NewDensity takes points in at least two pieces, none empty. Each point is one observation, and may be in no piece.
func NewDensity(ctx context.Context, points matrix.Dense[float32], pieces numbering.Members) (*Density, error) {
	d := &Density{points: points, pieces: pieces}
	d.findCentres()
	links, spacing, err := linkCentres(ctx, d.centres)
	if err != nil {
		return nil, err
	}
	// Smaller balls than the pieces' spacing would see the holes of a lattice.
	step := func(square float32) int { return int(math.Float32bits(square) >> radiusBits) }
	d.first = min(max(0, step(spacing)-2), step(math.MaxFloat32)-radii)
	d.links = links
	densities, err := d.countInBalls(ctx)
	if err != nil {
		return nil, err
	}
	d.densities, d.saddles = densities[:d.centres.Rows], densities[d.centres.Rows:]
	return d, d.findNeighbours(ctx)
}

func (d *Density) findCentres() {
	d.centres, d.masses = matrix.New[float32](d.pieces.Len(), d.points.Cols), make([]float32, d.pieces.Len())
	for p := range d.masses {
		d.masses[p] = float32(len(d.pieces.Of(p)))
		meanOf(d.centres.Row(p), d.points, d.pieces.Of(p))
	}
}

// rowsOf returns the points of some pieces.
func (d *Density) rowsOf(pieces []int32) (rows []int32) {
	for _, piece := range pieces {
		rows = append(rows, d.pieces.Of(int(piece))...)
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
