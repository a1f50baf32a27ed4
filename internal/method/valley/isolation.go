package valley

import "math"

// Isolation is the evidence that fewer ties leave a region than cross the middle of its length, which
// is not so for a slice of a log-concave cloud. Unlike a dip it needs no straight border, and it
// holds beside a union of clusters.
func (l *Density) Isolation(r *Region) float64 {
	t := l.tiesOf(r)
	seen := min(1, isolatedPieces/float64(len(r.pieces(0))), isolatedPoints/float64(len(t.rows)))
	if t.leaving >= seen*t.staying/2 { // a cut through the middle severs about half at most
		return 0
	}
	return min(deficit(seen*l.crossing(r), t.leaving), mostIsolation)
}

// Thin reports whether a region is no thicker than a square sheet. A saddle
// shows any valley in such a region, and a bend in it looks like a dip.
func (l *Density) Thin(r *Region) bool {
	t := l.tiesOf(r)
	return len(t.rows) >= 2*mostNeighbours && l.crossing(r) < min(sheetTies*math.Sqrt(float64(len(t.rows))), t.staying/4)
}

// ChanceGaps is the log of the number of places at which two tied stretches of one line of points could have had
// a gap by chance. No route leads round such a gap. The figure falls with the square of the line's width.
func (l *Density) ChanceGaps(small, large *Region) float64 {
	s := l.tiesOf(small)
	if s.staying > 0 && (s.leaving == 0 || l.crossing(small) > s.staying/3) || !l.Thin(large) {
		return 0
	}
	width := max(1, l.crossing(large)/lineTies)
	return math.Log(float64(len(s.rows)+len(l.tiesOf(large).rows))/mostNeighbours) / (width * width)
}
