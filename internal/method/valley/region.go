package valley

import (
	"math"
	"slices"
)

// Region is a set of pieces.
type Region struct {
	mass float32
	// ranked holds the pieces for each radius, highest first, one radius after another.
	ranked []int32
	// peaks is the density that the densest quarter of the points reaches. The maximum itself is too noisy.
	peaks counts
	// These are found when first needed.
	projection *projection
	edgeCounts *edgeCounts
}

// Region returns the region of one piece.
func (d *Density) Region(piece int) *Region {
	return &Region{mass: d.masses[piece], ranked: slices.Repeat([]int32{int32(piece)}, radii), peaks: d.densities[piece]}
}

// Size returns the number of the region's points.
func (r *Region) Size() float64 { return float64(r.mass) }

func (r *Region) pieces(radius int) []int32 {
	n := len(r.ranked) / radii
	return r.ranked[radius*n : (radius+1)*n]
}

// Join returns the union of two regions that share no piece.
func (d *Density) Join(a, b *Region) *Region {
	size := (len(a.ranked) + len(b.ranked)) / radii
	r := &Region{mass: a.mass + b.mass, ranked: make([]int32, 0, size*radii)}
	for radius := range radii {
		var above float32
		for x, y := a.pieces(radius), b.pieces(radius); len(x)+len(y) > 0; x = x[1:] {
			if len(x) == 0 || (len(y) > 0 && d.densities[y[0]][radius] > d.densities[x[0]][radius]) {
				x, y = y, x
			}
			r.ranked = append(r.ranked, x[0])
			if above < r.mass/4 {
				r.peaks[radius] = d.densities[x[0]][radius]
				above += d.masses[x[0]]
			}
		}
	}
	return r
}

// Saddle is the evidence that every path between the densest pieces of two regions passes through lower density. It is
// the maximum, over the radii, of poissonRatio(the lower peak's count, the count at the saddle). It suits any shape,
// but loses power as the dimensions grow.
func (d *Density) Saddle(a, b *Region) (evidence float64) {
	for radius := range radii {
		peak := min(a.peaks[radius], b.peaks[radius], a.mass, b.mass)
		if peak > 1 {
			evidence = max(evidence, poissonRatio(float64(peak), float64(d.saddleCount(radius, a.pieces(radius)[0], b.pieces(radius)[0]))))
		}
		if peak > maxPeakCount || peak == min(a.mass, b.mass) { // larger ones reach into other clusters, and measure their layout
			break
		}
	}
	return evidence
}

func (d *Density) saddleCount(radius int, a, b int32) float32 {
	if d.trees[radius].parents == nil {
		d.trees[radius] = newBottleneckTree(d.links, d.densities, d.saddles, radius)
	}
	return d.trees[radius].between(a, b)
}

// poissonRatio is the log-likelihood ratio of two Poisson counts against the null hypothesis that low's mean is at
// least nullRatio times high's: Σ observed·log(observed/expected), or 0 if the counts agree with it. High is first
// reduced by 1, as its place was chosen for having a point.
func poissonRatio(high, low float64) float64 {
	high--
	if low >= nullRatio*high {
		return 0
	}
	expected := (high + low) / (1 + nullRatio) // of high, under the null hypothesis
	ratio := float64(high * math.Log(high/expected))
	if low > 0 {
		ratio += float64(low * math.Log(low/(nullRatio*expected)))
	}
	return ratio
}
