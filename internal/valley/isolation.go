package valley

import "math"

// Isolation is the evidence that fewer ties leave a region than cross its middle, both along
// its length and on the way to another. That is not so for a slice of a log-concave cloud. Unlike
// a dip it needs no straight border, and it holds beside a union of clusters.
func (l *Landscape) Isolation(r, other *Region) float64 {
	// The search is too rough to tell one deep valley from another. And the more of the
	// pieces that it looks in are the region's own, the more of the ties that leave it misses.
	const most, fewPieces = 14, 12
	t, seen := l.tiesOf(r), min(1, fewPieces/float64(len(r.pieces(0))))
	if t.leaving >= seen*t.staying/2 || t.leaving >= seen*l.girth(r) { // a cut through the middle severs about half at most
		return 0
	}
	towards := l.severed(t, between(l.centres, l.masses, r.pieces(0), other.pieces(0)))
	return min(deficit(seen*min(l.girth(r), towards), t.leaving), most)
}

// Thin reports whether a region is no thicker than a square sheet, of whose n points about
// 2.5·√n ties cross the middle. A pass sees such a region well, and a bend in it looks like a dip.
func (l *Landscape) Thin(r *Region) bool {
	t := l.tiesOf(r)
	return len(t.rows) >= 2*mostNeighbours && l.girth(r) < min(2.5*math.Sqrt(float64(len(t.rows))), t.staying/4)
}

// Narrows is the log of the chances for a low pass between a region and a larger one that it is tied to.
// Along a thread no route leads round a gap, so every stretch is one; width soon ends that.
func (l *Landscape) Narrows(small, large *Region) float64 {
	const thread = 13 // the ties across a line of points
	s := l.tiesOf(small)
	if s.leaving == 0 && s.staying > 0 || !l.Thin(large) {
		return 0
	}
	width := max(1, l.girth(large)/thread)
	return math.Log(float64(len(s.rows)+len(l.tiesOf(large).rows))/mostNeighbours) / (width * width)
}
