package valley

import "math"

// Isolation is the evidence that fewer ties leave a region than cross the middle of its length, which
// is not so for a slice of a log-concave cloud. Unlike a dip it needs no straight border, and it
// holds beside a union of clusters.
func (l *Landscape) Isolation(r *Region) float64 {
	// The search is too rough to tell one deep valley from another. And it misses more of the
	// ties that leave a large region, which has all the pieces that its points look in.
	const most, fewPieces, fewPoints = 14, 12, 150
	t := l.tiesOf(r)
	seen := min(1, fewPieces/float64(len(r.pieces(0))), fewPoints/float64(len(t.rows)))
	if t.leaving >= seen*t.staying/2 { // a cut through the middle severs about half at most
		return 0
	}
	return min(deficit(seen*l.girth(r), t.leaving), most)
}

// Thin reports whether a region is no thicker than a square sheet, of whose n points about
// 2.5·√n ties cross the middle. A pass sees such a region well, and a bend in it looks like a dip.
func (l *Landscape) Thin(r *Region) bool {
	t := l.tiesOf(r)
	return len(t.rows) >= 2*mostNeighbours && l.girth(r) < min(2.5*math.Sqrt(float64(len(t.rows))), t.staying/4)
}

// Thread reports whether a region is at least four times as long as it is wide.
func (l *Landscape) Thread(r *Region) bool {
	return l.Thin(r) && l.girth(r) < 1.25*math.Sqrt(float64(len(l.tiesOf(r).rows)))
}

// Narrows is the log of the chances for a low pass between two stretches of one thread, which are tied
// to each other. There no route leads round a gap, so every stretch is one; width soon ends that.
func (l *Landscape) Narrows(small, large *Region) float64 {
	const thread = 13 // the ties across a line of points
	s := l.tiesOf(small)
	if s.staying > 0 && (s.leaving == 0 || l.girth(small) > s.staying/3) || !l.Thin(large) {
		return 0
	}
	width := max(1, l.girth(large)/thread)
	return math.Log(float64(len(s.rows)+len(l.tiesOf(large).rows))/mostNeighbours) / (width * width)
}
