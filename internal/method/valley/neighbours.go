package valley

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/method/neighbour"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// neighbours is a point's nearest others, nearest first. A short list ends in -1.
type neighbours struct {
	points [maxNeighbours]int32
	// mutualAt is the least k at which each is among the point's k nearest and the point among its, or 0.
	mutualAt [maxNeighbours]uint8
}

func (d *Density) findNeighbours(ctx context.Context) error {
	const pointsAtOnce = 128
	centres, pieces := kernel.NewTiles(d.centres), make([]kernel.Tiles, d.pieces.Len())
	for piece := range pieces {
		pieces[piece].Gather(d.points, d.pieces.Of(piece))
	}
	d.neighbours, d.sides = make([]neighbours, d.points.Rows), make([]side, d.points.Rows)
	all := matrix.Count(len(pieces))
	err := parallel.With(ctx, len(pieces), func() func(int) error {
		s := search{Density: d, tiles: pieces}
		return func(piece int) error {
			near := neighbour.Shortlist(neighbour.Shortlists(1, min(vicinity, len(pieces)-1)).Data)
			near.Offer(all, s.distances(d.centres, all[piece:piece+1], centres).Data, int32(piece))
			s.near = near.IDs(s.near[:0])
			s.nearCentres.Gather(d.centres, s.near)
			for rows := range slices.Chunk(d.pieces.Of(piece), pointsAtOnce) {
				s.run(piece, rows)
			}
			return nil
		}
	})
	if err == nil {
		d.markMutual()
	}
	return err
}

// search is one goroutine's, and takes a piece at a time.
type search struct {
	*Density
	tiles          []kernel.Tiles // by piece
	near           []int32        // the piece's vicinity
	nearCentres    kernel.Tiles
	visitors       [vicinity][]int32 // the places of the points that probe each of those
	gathered, room []float32
}

// distances returns the squared distances from some rows to some tiles, until the next call.
func (s *search) distances(m matrix.Dense[float32], rows []int32, to *kernel.Tiles) matrix.Dense[float32] {
	s.gathered, s.room = s.gathered[:0], memory.Resize(s.room, len(rows)*to.Rows)
	for _, row := range rows {
		s.gathered = append(s.gathered, m.Row(int(row))...)
	}
	distances := matrix.Dense[float32]{Rows: len(rows), Cols: to.Rows, Data: s.room}
	kernel.SquaredDistances(distances, matrix.Dense[float32]{Rows: len(rows), Cols: m.Cols, Data: s.gathered}, to)
	return distances
}

// run finds the neighbours of some of a piece's points.
func (s *search) run(piece int, rows []int32) {
	probed, toCentres := neighbour.Shortlists(len(rows), min(probes, len(s.near))), s.distances(s.points, rows, &s.nearCentres)
	slots, chosen := matrix.Count(len(s.near)), make([]int32, 0, probes)
	for i := range rows {
		list := neighbour.Shortlist(probed.Row(i))
		list.Offer(slots, toCentres.Row(i), -1)
		for _, slot := range list.IDs(chosen) {
			s.visitors[slot] = append(s.visitors[slot], int32(i))
		}
	}
	lists := neighbour.Shortlists(len(rows), maxNeighbours)
	visit := func(piece int, places []int32) {
		distances := s.distances(s.points, matrix.Pick(rows, places), &s.tiles[piece])
		for at, i := range places {
			neighbour.Shortlist(lists.Row(int(i))).Offer(s.pieces.Of(piece), distances.Row(at), rows[i])
		}
	}
	visit(piece, matrix.Count(len(rows)))
	for slot, other := range s.near {
		visit(int(other), s.visitors[slot])
		s.visitors[slot] = s.visitors[slot][:0]
	}
	for i, row := range rows {
		neighbour.Shortlist(lists.Row(i)).IDs(s.neighbours[row].points[:0])
	}
}

func (d *Density) markMutual() {
	for _, row := range d.pieces.Items {
		own := &d.neighbours[row]
		for rank, other := range own.points {
			if other <= row {
				continue
			}
			if back := slices.Index(d.neighbours[other].points[:], row); back >= 0 {
				own.mutualAt[rank] = uint8(max(rank, back) + 1)
				d.neighbours[other].mutualAt[back] = own.mutualAt[rank]
			}
		}
	}
}
