package valley

import "math"

// Isolation is the evidence that fewer edges of the mutual nearest-neighbour graph leave a region than cross the
// middle of its length, which is not so for a slice of a log-concave distribution. Unlike Dip it needs no straight
// border, and it holds beside a union of clusters.
func (d *Density) Isolation(r *Region) float64 {
	t := d.edgesOf(r)
	seen := min(1, isolatedPieces/float64(len(r.pieces(0))), isolatedPoints/float64(len(t.rows)))
	if t.leaving >= seen*t.staying/2 { // a cut through the middle severs about half at most
		return 0
	}
	return min(poissonRatio(seen*d.crossing(r), t.leaving), maxIsolation)
}

// Thin reports whether a region is at most two-dimensional, by the edges that cross its middle. Saddle finds any
// valley in such a region, and Dip would mistake a bend for one.
func (d *Density) Thin(r *Region) bool {
	t := d.edgesOf(r)
	return len(t.rows) >= 2*maxNeighbours && d.crossing(r) < min(sheetEdges*math.Sqrt(float64(len(t.rows))), t.staying/4)
}

// ChanceGaps is the multiple-testing penalty for a gap between two adjacent stretches of a line of n points: log(n /
// neighbours) / width². Such gaps arise by chance, and no path leads round them. It is 0 for other regions.
func (d *Density) ChanceGaps(small, large *Region) float64 {
	s := d.edgesOf(small)
	if s.staying > 0 && (s.leaving == 0 || d.crossing(small) > s.staying/3) || !d.Thin(large) {
		return 0
	}
	width := max(1, d.crossing(large)/lineEdges)
	return math.Log(float64(len(s.rows)+len(d.edgesOf(large).rows))/maxNeighbours) / (width * width)
}
