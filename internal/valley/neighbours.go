package valley

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/kernel"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/memory"
	"github.com/concord/concord/internal/parallel"
)

const (
	mostNeighbours = 16
	// probes is how many pieces are searched for them, besides a point's own.
	probes = 7
)

// neighbours is a point's nearest others, nearest first. The point itself fills a short list.
type neighbours struct {
	points [mostNeighbours]int32
	// tiedAt is the least k at which each is among the point's k nearest and the point among its, or 0.
	tiedAt [mostNeighbours]uint8
}

// findNeighbours seeks each point's in its own piece, and in those whose centres are nearest to it.
// The pieces near its piece would not do: in many dimensions they all lie on its side of a border.
func (l *Landscape) findNeighbours(ctx context.Context) error {
	const pointsAtOnce = 1024
	s := search{Landscape: l, centreTiles: kernel.NewTiles(l.centres), pieceTiles: make([]kernel.Tiles, l.pieces.Len())}
	for piece := range s.pieceTiles {
		s.pieceTiles[piece].Gather(l.points, l.pieces.Of(piece))
		s.homes = append(s.homes, slices.Repeat([]int32{int32(piece)}, len(l.pieces.Of(piece)))...)
	}
	l.neighbours, l.sides = make([]neighbours, l.points.Rows), make([]side, l.points.Rows)
	err := parallel.Spans(ctx, len(s.homes), pointsAtOnce, s.run)
	if err == nil {
		l.tie()
	}
	return err
}

type search struct {
	*Landscape
	centreTiles *kernel.Tiles
	pieceTiles  []kernel.Tiles
	homes       []int32 // the piece of each of pieces.Items
}

// run finds the neighbours of some of pieces.Items.
func (s search) run(lo, hi int) {
	rows, homes := s.pieces.Items[lo:hi], s.homes[lo:hi]
	var room, gathered []float32
	lists := make([]shortlist, len(rows))
	// offer shows centres or points to the lists of some rows, each of which passes over its own.
	offer := func(askers []int32, things []int32, tiles *kernel.Tiles, own []int32) {
		for askers := range slices.Chunk(askers, 64) {
			gathered = gathered[:0]
			for _, i := range askers {
				gathered = append(gathered, s.points.Row(int(rows[i]))...)
			}
			room = memory.Resize(room, len(askers)*len(things))
			distances := matrix.Dense[float32]{Rows: len(askers), Cols: len(things), Data: room}
			kernel.SquaredDistances(distances, matrix.Dense[float32]{Rows: len(askers), Cols: s.points.Cols, Data: gathered}, tiles)
			for at, i := range askers {
				lists[i].offer(things, distances.Row(at), own[i])
			}
		}
	}
	for i := range lists {
		lists[i].reset(homes[i], probes)
	}
	offer(matrix.Count(len(rows)), matrix.Count(s.centres.Rows), s.centreTiles, homes)
	// A point's own piece comes first, and leaves few of the rest to be listed.
	residents, visitors := make([][]int32, s.centres.Rows), make([][]int32, s.centres.Rows)
	for i, home := range homes {
		residents[home] = append(residents[home], int32(i))
		for _, piece := range lists[i].points[:probes] {
			if piece != home {
				visitors[piece] = append(visitors[piece], int32(i))
			}
		}
		lists[i].reset(rows[i], mostNeighbours)
	}
	for _, byPiece := range [][][]int32{residents, visitors} {
		for piece, askers := range byPiece {
			offer(askers, s.pieces.Of(piece), &s.pieceTiles[piece], rows)
		}
	}
	for i, row := range rows {
		s.neighbours[row].points = lists[i].points
	}
}

func (l *Landscape) tie() {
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
