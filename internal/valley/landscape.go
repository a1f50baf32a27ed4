// Package valley measures the evidence that two groups of points are parted by a
// stretch of lower density. A Gaussian, a box and any other log-concave cloud has
// no such stretch, so the evidence tells clusters from mere slices.
package valley

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/numbering"
)

// Landscape is the density around some points, surveyed at the centres of small
// pieces and between neighbouring ones. It is for one goroutine at a time.
type Landscape struct {
	points  matrix.Dense[float32]
	weights []float32 // with mean 1, so that sums count observations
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

// Survey takes points in at least two pieces, none empty. A point may be in no piece.
func Survey(ctx context.Context, points matrix.Dense[float32], weights []float64, pieces numbering.Members) (*Landscape, error) {
	l := &Landscape{points: points, weights: relative(weights), pieces: pieces}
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

func relative(weights []float64) []float32 {
	total := 0.0
	for _, weight := range weights {
		total += weight
	}
	shares := make([]float32, len(weights))
	for i, weight := range weights {
		shares[i] = max(float32(weight/total*float64(len(weights))), 1e-20)
	}
	return shares
}

func (l *Landscape) findCentres() {
	l.centres, l.masses = matrix.New[float32](l.pieces.Len(), l.points.Cols), make([]float32, l.pieces.Len())
	for p := range l.masses {
		l.masses[p] = meanOf(l.centres.Row(p), l.points, l.weights, l.pieces.Of(p))
	}
}

// rowsOf returns the points of some pieces.
func (l *Landscape) rowsOf(pieces []int32) (rows []int32) {
	for _, piece := range pieces {
		rows = append(rows, l.pieces.Of(int(piece))...)
	}
	return rows
}

// meanOf sets dst to the weighted mean of some rows, and returns their weight.
func meanOf(dst []float32, m matrix.Dense[float32], weights []float32, rows []int32) float32 {
	sums, total := make([]float64, len(dst)), 0.0
	for _, i := range rows {
		weight := float64(weights[i])
		for j, x := range m.Row(int(i)) {
			sums[j] += float64(weight * float64(x))
		}
		total += weight
	}
	for j, sum := range sums {
		dst[j] = float32(sum / total)
	}
	return float32(total)
}

func sortedCopy(values []float32) []float32 { return slices.Sorted(slices.Values(values)) }
