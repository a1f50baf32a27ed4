package kernel

import (
	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/num/matrix"
)

// Lanes is the number of rows in a tile.
const Lanes = 32

// Tiles holds rows Lanes at a time, each tile feature by feature. The spare
// lanes of the last tile repeat the last row.
type Tiles struct {
	Rows, Features int
	data           []float32
}

// NewTiles returns the rows of m as tiles.
func NewTiles(m matrix.Dense[float32]) *Tiles {
	t := new(Tiles)
	t.Gather(m, matrix.Count(m.Rows))
	return t
}

// Gather replaces the contents with the given rows of m, reusing the memory.
func (t *Tiles) Gather(m matrix.Dense[float32], rows []int32) {
	t.Resize(len(rows), m.Cols)
	t.Fill(0, t.Len(), m, rows)
}

// GatherColumns replaces the contents with one tile, whose rows are columns first to end-1 of m.
func (t *Tiles) GatherColumns(m matrix.Dense[float32], first, end int) {
	t.Resize(end-first, m.Rows)
	for i := range m.Rows {
		lanes := t.data[i*Lanes:][:Lanes]
		for lane := copy(lanes, m.Data[i*m.Cols+first:i*m.Cols+end]); lane < Lanes; lane++ {
			lanes[lane] = lanes[lane-1]
		}
	}
}

// Resize makes room for Fill, reusing the memory.
func (t *Tiles) Resize(rows, features int) {
	t.Rows, t.Features = rows, features
	t.data = memory.Resize(t.data, t.Len()*Lanes*features)
}

// Fill does the part of Gather that concerns tiles first to end-1.
func (t *Tiles) Fill(first, end int, m matrix.Dense[float32], rows []int32) {
	const piece = 128 // features, so that the part of a tile being written stays in the cache
	var starts [Lanes]int
	for i := first; i < end; i++ {
		for lane := range starts {
			starts[lane] = int(rows[min(i*Lanes+lane, len(rows)-1)]) * m.Cols
		}
		for lo := 0; lo < m.Cols; lo += piece {
			tile, cells, n := t.tile(i)[lo*Lanes:], m.Data[lo:], min(piece, m.Cols-lo)
			for lane := 0; lane < Lanes; lane += 4 {
				interleave(tile[lane:], cells[starts[lane]:][:n], cells[starts[lane+1]:], cells[starts[lane+2]:], cells[starts[lane+3]:])
			}
		}
	}
}

// interleave fills four lanes of a tile.
func interleave(tile, a, b, c, d []float32) {
	b, c, d = b[:len(a)], c[:len(a)], d[:len(a)]
	for j, value := range a {
		lanes := (*[4]float32)(tile[j*Lanes:])
		lanes[0], lanes[1], lanes[2], lanes[3] = value, b[j], c[j], d[j]
	}
}

// Len returns the number of tiles.
func (t *Tiles) Len() int { return (t.Rows + Lanes - 1) / Lanes }

// Span returns, in place, rows lo to hi-1, where lo is a multiple of Lanes.
func (t *Tiles) Span(lo, hi int) *Tiles { return &Tiles{hi - lo, t.Features, t.data[lo*t.Features:]} }

func (t *Tiles) tile(i int) []float32 {
	size := Lanes * t.Features
	return t.data[i*size : (i+1)*size]
}

// rowsPerCall keeps a call into assembly to about a millisecond.
func (t *Tiles) rowsPerCall() int { return max(4, 1<<20/t.Features) }
