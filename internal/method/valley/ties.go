package valley

// side is where a point lies while a region's ties are counted.
type side uint8

const (
	outside side = iota
	nearHalf
	farHalf
)

// ties counts a region's pairs of points of which each is among the other's k nearest.
// k of them count as independentTies.
type ties struct {
	rows             []int32
	leaving, staying float64
	crossing         float64 // -1 until it is needed
}

func (l *Density) tiesOf(r *Region) *ties {
	if r.ties == nil {
		t := &ties{rows: l.rowsOf(r.pieces(0)), crossing: -1}
		l.mark(t.rows, nearHalf)
		t.leaving, t.staying = l.countTies(t, t.rows, outside), l.countTies(t, t.rows, nearHalf)/2
		l.mark(t.rows, outside)
		r.ties = t
	}
	return r.ties
}

// crossing returns the ties across the middle of a region's length.
func (l *Density) crossing(r *Region) float64 {
	t := l.tiesOf(r)
	if t.crossing < 0 {
		far := l.farHalf(t.rows)
		l.mark(t.rows, nearHalf)
		l.mark(far, farHalf)
		t.crossing = l.countTies(t, far, nearHalf)
		l.mark(t.rows, outside)
	}
	return t.crossing
}

func (l *Density) mark(rows []int32, s side) {
	for _, row := range rows {
		l.sides[row] = s
	}
}

// countTies counts those from some points of a region to a side. A small region has a smaller k.
func (l *Density) countTies(t *ties, from []int32, to side) float64 {
	k, count := uint8(min(mostNeighbours, len(t.rows)/2)), 0
	if k < fewestNeighbours {
		return 0
	}
	for _, row := range from {
		n := &l.neighbours[row]
		for rank, at := range n.tiedAt[:k] {
			if at > 0 && at <= k && l.sides[n.points[rank]] == to {
				count++
			}
		}
	}
	return independentTies * float64(count) / float64(k)
}
