package valley

import "math"

// Region is a set of pieces.
type Region struct {
	mass float32
	// ranked holds the pieces for each radius, highest first, one radius after another.
	ranked []int32
	// peaks is the height that the highest quarter of the mass reaches, since the very
	// top is mostly luck.
	peaks counts
	// These are found when first needed.
	body *body
	ties *ties
}

// Region returns the region of one piece.
func (l *Density) Region(piece int) *Region {
	r := &Region{mass: l.masses[piece], ranked: make([]int32, radii), peaks: l.heights[piece]}
	for i := range r.ranked {
		r.ranked[i] = int32(piece)
	}
	return r
}

// Size returns the number of the region's points.
func (r *Region) Size() float64 { return float64(r.mass) }

func (r *Region) pieces(radius int) []int32 {
	n := len(r.ranked) / radii
	return r.ranked[radius*n : (radius+1)*n]
}

// Join returns the union of two regions that share no piece.
func (l *Density) Join(a, b *Region) *Region {
	size := (len(a.ranked) + len(b.ranked)) / radii
	r := &Region{mass: a.mass + b.mass, ranked: make([]int32, 0, size*radii)}
	for radius := range radii {
		var above float32
		for x, y := a.pieces(radius), b.pieces(radius); len(x)+len(y) > 0; x = x[1:] {
			if len(x) == 0 || (len(y) > 0 && l.heights[y[0]][radius] > l.heights[x[0]][radius]) {
				x, y = y, x
			}
			if r.ranked = append(r.ranked, x[0]); above < r.mass/4 {
				r.peaks[radius], above = l.heights[x[0]][radius], above+l.masses[x[0]]
			}
		}
	}
	return r
}

// Saddle is the evidence that every route from the top of one region to the top of
// the other sinks below both peaks: the most, over the radii, of what their counts
// give. It follows shapes of any kind, but fades as the dimensions grow.
func (l *Density) Saddle(a, b *Region) (evidence float64) {
	for radius := range radii {
		peak := min(a.peaks[radius], b.peaks[radius], a.mass, b.mass)
		if peak > 1 {
			evidence = max(evidence, deficit(float64(peak), float64(l.pass(radius, a.pieces(radius)[0], b.pieces(radius)[0]))))
		}
		if peak > fullBall || peak == min(a.mass, b.mass) { // larger ones reach into other clusters, and measure their layout
			break
		}
	}
	return evidence
}

func (l *Density) pass(radius int, a, b int32) float32 {
	if l.passes[radius].parents == nil {
		l.passes[radius] = newPasses(l.links, l.heights, l.saddles, radius)
	}
	return l.passes[radius].between(a, b)
}

// deficit is the log-likelihood ratio against the claim that the Poisson count
// low has a mean of at least nine tenths that of high. One of high is not counted:
// the place was chosen for having a point.
func deficit(high, low float64) float64 {
	if high--; low >= shallow*high {
		return 0
	}
	expected := (high + low) / (1 + shallow) // of high, under the claim
	ratio := float64(high * math.Log(high/expected))
	if low > 0 {
		ratio += float64(low * math.Log(low/(shallow*expected)))
	}
	return ratio
}
