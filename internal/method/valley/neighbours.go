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
	points [mostNeighbours]int32
	// tiedAt is the least k at which each is among the point's k nearest and the point among its, or 0.
	tiedAt [mostNeighbours]uint8
}

func (l *Density) findNeighbours(ctx context.Context) error {
	const pointsAtOnce = 128
	centres, pieces := kernel.NewTiles(l.centres), make([]kernel.Tiles, l.pieces.Len())
	for piece := range pieces {
		pieces[piece].Gather(l.points, l.pieces.Of(piece))
	}
	l.neighbours, l.sides = make([]neighbours, l.points.Rows), make([]side, l.points.Rows)
	all := matrix.Count(len(pieces))
	err := parallel.With(ctx, len(pieces), func() func(int) error {
		s := search{Density: l, tiles: pieces}
		return func(piece int) error {
			near := neighbour.Shortlist(neighbour.Shortlists(1, min(vicinity, len(pieces)-1)).Data)
			near.Offer(all, s.distances(l.centres, all[piece:piece+1], centres).Data, int32(piece))
			s.near = near.Names(s.near[:0])
			s.nearCentres.Gather(l.centres, s.near)
			for rows := range slices.Chunk(l.pieces.Of(piece), pointsAtOnce) {
				s.run(piece, rows)
			}
			return nil
		}
	})
	if err == nil {
		l.tie()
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
		for _, slot := range list.Names(chosen) {
			s.visitors[slot] = append(s.visitors[slot], int32(i))
		}
	}
	lists := neighbour.Shortlists(len(rows), mostNeighbours)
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
		neighbour.Shortlist(lists.Row(i)).Names(s.neighbours[row].points[:0])
	}
}

func (l *Density) tie() {
	for _, row := range l.pieces.Items {
		own := &l.neighbours[row]
		for rank, other := range own.points {
			if other <= row {
				continue
			}
			if back := slices.Index(l.neighbours[other].points[:], row); back >= 0 {
				own.tiedAt[rank] = uint8(max(rank, back) + 1)
				l.neighbours[other].tiedAt[back] = own.tiedAt[rank]
			}
		}
	}
}
