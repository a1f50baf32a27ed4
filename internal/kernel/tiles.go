package kernel

import (
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/memory"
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
	t.fill(m.Rows, m.Cols, m.Row)
	return t
}

// Gather replaces the contents with the given rows of m, reusing the memory.
func (t *Tiles) Gather(m matrix.Dense[float32], rows []int32) {
	t.fill(len(rows), m.Cols, func(i int) []float32 { return m.Row(int(rows[i])) })
}

func (t *Tiles) fill(rows, features int, row func(i int) []float32) {
	t.Rows, t.Features = rows, features
	t.data = memory.Resize(t.data, t.Len()*Lanes*features)
	for i := 0; i < t.Len()*Lanes; i += 4 {
		tile := t.tile(i / Lanes)[i%Lanes:]
		a, b := row(min(i, rows-1)), row(min(i+1, rows-1))[:features]
		c, d := row(min(i+2, rows-1))[:features], row(min(i+3, rows-1))[:features]
		for j, value := range a[:features] {
			lanes := (*[4]float32)(tile[j*Lanes:])
			lanes[0], lanes[1], lanes[2], lanes[3] = value, b[j], c[j], d[j]
		}
	}
}

// Len returns the number of tiles.
func (t *Tiles) Len() int { return (t.Rows + Lanes - 1) / Lanes }

func (t *Tiles) tile(i int) []float32 {
	size := Lanes * t.Features
	return t.data[i*size : (i+1)*size]
}

// rowsPerCall keeps a call into assembly to about a millisecond.
func (t *Tiles) rowsPerCall() int { return max(4, 1<<20/t.Features) }
