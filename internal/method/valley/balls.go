package valley

import (
	"context"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// midpoint is a place halfway between two centres, which may be the same. Its distances
// follow from theirs, whatever the number of features: |x − m|² = (|x − a|² + |x − b|²)/2 − |a − b|²/4.
type midpoint struct {
	link
	quarter float32 // |a − b|²/4
	counter
}

// countInBalls counts the points around each centre, and then around the midpoint of each link.
func (d *Density) countInBalls(ctx context.Context) ([]counts, error) {
	const blockPoints, centresAtOnce, placesAtOnce = 16 * kernel.Lanes, 128, 1024
	places := make([]midpoint, 0, d.centres.Rows+len(d.links))
	for piece := range int32(d.centres.Rows) {
		places = append(places, midpoint{link{piece, piece}, 0, d.newCounter()})
	}
	for _, k := range d.links {
		places = append(places, midpoint{k, float32(matrix.SquaredDistance(d.centres.Row(int(k.a)), d.centres.Row(int(k.b))) / 4), d.newCounter()})
	}
	// Blocks are whole tiles. The last is filled up with copies, which are not counted.
	size := min(blockPoints, (d.points.Rows+kernel.Lanes-1)/kernel.Lanes*kernel.Lanes)
	distances, negated := matrix.New[float32](d.centres.Rows, size), matrix.New[float32](d.centres.Rows, size)
	rows, densities := make([]int32, size), make([]counts, len(places))
	var tiles kernel.Tiles
	for first := 0; first < d.points.Rows; first += size {
		for i := range rows {
			rows[i] = int32(min(first+i, d.points.Rows-1))
		}
		tiles.Gather(d.points, rows)
		err := parallel.Spans(ctx, d.centres.Rows, centresAtOnce, func(lo, hi int) {
			kernel.SquaredDistances(distances.Span(lo, hi), d.centres.Span(lo, hi), &tiles)
			opposite := negated.Span(lo, hi).Data
			for i, distance := range distances.Span(lo, hi).Data[:len(opposite)] {
				opposite[i] = -distance
			}
		})
		if err != nil {
			return nil, err
		}
		err = parallel.Spans(ctx, len(places), placesAtOnce, func(lo, hi int) {
			near := make([]int32, 0, size)
			for i := lo; i < hi; i++ {
				p := &places[i]
				toA, lessB := distances.Row(int(p.a)), negated.Row(int(p.b))
				near = kernel.Within(near[:0], toA, lessB, 2*(p.reach()+p.quarter))
				if len(near) == 0 {
					continue
				}
				for _, point := range near {
					if first+int(point) < d.points.Rows {
						p.add((toA[point]-lessB[point])/2 - p.quarter)
					}
				}
				densities[i] = p.total()
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return densities, nil
}
