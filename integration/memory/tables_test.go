package memory

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/concord/concord/client"
)

// shape describes a table, which is made as it is read. Its rows fall in three groups.
type shape struct {
	rows, numbers int
	entries       int // in each row of a sparse table; 0 for a dense one
	texts, levels int
	labels        int  // if set, the numbers are labels below it
	pairs         bool // the numbers are labels that two rows share
	counts        bool // the numbers are small and whole
	gaps, ids     bool
	seed          uint64
}

func (s shape) String() string {
	type fields shape
	return fmt.Sprintf("%+v", fields(s))
}

// table is a shape being read, in chunks of about a megabyte.
type table struct {
	shape
	source *rand.Rand
	done   int
}

func (s shape) open() *table { return &table{shape: s, source: rand.New(rand.NewPCG(s.seed, 1))} }

func (t *table) Schema() *client.Schema {
	columns := make([]client.Column, t.numbers+t.texts)
	for j := range t.texts {
		columns[t.numbers+j] = client.Column{Name: fmt.Sprint("text", j), Text: true}
	}
	return &client.Schema{Columns: columns}
}

func (t *table) Next() (*client.Chunk, error) {
	if t.done == t.rows {
		return nil, io.EOF
	}
	cells := t.numbers
	if t.entries > 0 {
		cells = 2 * t.entries
	}
	return t.take(min(t.rows-t.done, max(1, 1<<18/(1+cells+t.texts)))), nil
}

func (t *table) take(rows int) *client.Chunk {
	chunk := &client.Chunk{Rows: rows, Texts: make([][]string, t.texts)}
	if t.entries > 0 {
		chunk.Sparse = &client.Sparse{Starts: []uint32{0}}
	}
	for range rows {
		if t.ids {
			chunk.IDs = append(chunk.IDs, fmt.Sprintf("item-%031d", t.done))
		}
		if t.entries > 0 {
			t.addSparseRow(chunk.Sparse)
		}
		for j := 0; t.entries == 0 && j < t.numbers; j++ {
			chunk.Float32 = append(chunk.Float32, t.number(j))
		}
		for j := range t.texts {
			chunk.Texts[j] = append(chunk.Texts[j], "level "+strconv.Itoa(t.source.IntN(t.levels)))
		}
		t.done++
	}
	return chunk
}

func (t *table) addSparseRow(to *client.Sparse) {
	columns := make([]uint32, t.entries)
	for i := range columns {
		columns[i] = uint32(t.source.IntN(t.numbers))
	}
	slices.Sort(columns)
	for _, column := range slices.Compact(columns) {
		to.Columns, to.Values = append(to.Columns, column), append(to.Values, 1+t.number(int(column)))
	}
	to.Starts = append(to.Starts, uint32(len(to.Values)))
}

func (t *table) number(column int) float32 {
	value := float32((t.done+column)%3) + 2*t.source.Float32()
	switch {
	case t.gaps && t.source.IntN(20) == 0:
		return float32(math.NaN())
	case t.pairs:
		stride := 1 + 10*column // shuffles the rows, if they are 2^a·5^b
		return float32(t.done * stride % t.rows / 2)
	case t.labels > 0:
		return float32(t.source.IntN(t.labels))
	case t.counts:
		return float32(int(value * value))
	}
	return value
}

// chain returns a tree in which each leaf joins all those before it.
func chain(leaves int) client.Table {
	cells := []float64{0, 1, 1, 2}
	for leaf := 2; leaf < leaves; leaf++ {
		cells = append(cells, float64(leaf), float64(leaves+leaf-2), float64(leaf), float64(leaf+1))
	}
	return client.Matrix(cells, 4)
}
