package valley

// side is where a point lies while a region's edges are counted.
type side uint8

const (
	outside side = iota
	nearHalf
	farHalf
)

// edgeCounts counts a region's edges in the mutual k-nearest-neighbour graph, which joins two points if each is among
// the other's k nearest. Counts are scaled by independentEdges / k.
type edgeCounts struct {
	rows             []int32
	leaving, staying float64
	crossing         float64 // -1 until it is needed
}

func (d *Density) edgesOf(r *Region) *edgeCounts {
	if r.edgeCounts == nil {
		t := &edgeCounts{rows: d.rowsOf(r.pieces(0)), crossing: -1}
		d.mark(t.rows, nearHalf)
		t.leaving, t.staying = d.countEdges(t, t.rows, outside), d.countEdges(t, t.rows, nearHalf)/2
		d.mark(t.rows, outside)
		r.edgeCounts = t
	}
	return r.edgeCounts
}

// crossing returns the edges across the middle of a region's length.
func (d *Density) crossing(r *Region) float64 {
	t := d.edgesOf(r)
	if t.crossing < 0 {
		far := d.farHalf(t.rows)
		d.mark(t.rows, nearHalf)
		d.mark(far, farHalf)
		t.crossing = d.countEdges(t, far, nearHalf)
		d.mark(t.rows, outside)
	}
	return t.crossing
}

func (d *Density) mark(rows []int32, s side) {
	for _, row := range rows {
		d.sides[row] = s
	}
}

// countEdges counts the edges from some points of a region to a side. A small region has a smaller k.
func (d *Density) countEdges(t *edgeCounts, from []int32, to side) float64 {
	k, count := uint8(min(maxNeighbours, len(t.rows)/2)), 0
	if k < minNeighbours {
		return 0
	}
	for _, row := range from {
		n := &d.neighbours[row]
		for rank, at := range n.mutualAt[:k] {
			if at > 0 && at <= k && d.sides[n.points[rank]] == to {
				count++
			}
		}
	}
	return independentEdges * float64(count) / float64(k)
}
