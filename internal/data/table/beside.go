package table

import (
	"io"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/reshape"
	"github.com/concord/concord/internal/data/table/scan"
)

// Beside puts tables side by side, all of Float32 cells or all of text. If all have ids, rows are joined by
// id, and an item that a table lacks has missing values there; otherwise they are
// joined in order. Each column's name starts with that of its table.
func Beside(tables []dataset.Reader, names []string) (dataset.Reader, error) {
	b := &beside{schema: &dataset.Schema{}}
	b.limited = reshape.LimitChunks(b.nextChunk)
	for i, table := range tables {
		whole, err := readWhole(table)
		if err != nil {
			return nil, err
		}
		b.parts = append(b.parts, whole)
		for _, column := range table.Schema().Columns {
			if len(table.Schema().Columns) == 1 {
				column.Name = names[i]
			} else if column.Name != "" {
				column.Name = names[i] + ":" + column.Name
			}
			b.schema.Columns = append(b.schema.Columns, column)
		}
	}
	b.forgetRowNumbers()
	differ := slices.ContainsFunc(b.parts, func(c *dataset.Chunk) bool { return !slices.Equal(c.IDs, b.parts[0].IDs) })
	if differ && !slices.ContainsFunc(b.parts, func(c *dataset.Chunk) bool { return c.IDs == nil }) {
		return b, b.joinByID(names)
	}
	b.rows = b.parts[0].Rows
	for i, part := range b.parts {
		if part.Rows != b.rows {
			return nil, fault.Invalidf("%s has %d items and %s has %d, and not every file has ids to join them by", names[0], b.rows, names[i], part.Rows)
		}
		if b.ids == nil {
			b.ids = part.IDs
		} else if part.IDs != nil && !slices.Equal(part.IDs, b.ids) {
			return nil, fault.Invalidf("the ids of %s differ from an earlier file's, and not every file has ids to join them by", names[i])
		}
	}
	return b, nil
}

func readWhole(table dataset.Reader) (*dataset.Chunk, error) {
	_, texts := table.Schema().Widths()
	whole := &dataset.Chunk{Texts: make([][]string, texts)}
	return whole, scan.Each(table.Next, func(c *dataset.Chunk) error {
		whole.Rows += c.Rows
		whole.IDs = append(whole.IDs, c.IDs...)
		whole.Float32 = append(whole.Float32, c.Float32...)
		for j, column := range c.Texts {
			whole.Texts[j] = append(whole.Texts[j], column...)
		}
		return nil
	})
}

type beside struct {
	schema     *dataset.Schema
	parts      []*dataset.Chunk
	ids        []string
	sources    [][]int32 // by table, then item: its row there, or −1; nil if joined in order
	rows, next int
	limited    func() (*dataset.Chunk, error)
}

// forgetRowNumbers drops the ids 1, 2, … of a table if another shows that they only number its rows.
func (b *beside) forgetRowNumbers() {
	for _, part := range b.parts {
		if slices.ContainsFunc(b.parts, func(other *dataset.Chunk) bool { return dataset.MereRowNumbers(part.IDs, other.IDs) }) {
			part.IDs = nil
		}
	}
}

// joinByID lists the items in order of appearance.
func (b *beside) joinByID(names []string) error {
	items := map[string]int{}
	for t, part := range b.parts {
		known := len(b.ids)
		rows := slices.Repeat([]int32{-1}, known)
		for row, id := range part.IDs {
			item, seen := items[id]
			if !seen {
				item = len(b.ids)
				items[id] = item
				b.ids, rows = append(b.ids, id), append(rows, -1)
			}
			if rows[item] >= 0 {
				return fault.Invalidf("%s has the id %s twice, so the files cannot be joined by id", names[t], scan.Quoted(id))
			}
			rows[item] = int32(row)
		}
		if t > 0 && len(b.ids) == known+part.Rows {
			return fault.Invalidf("%s shares no id with the files before it, but each file must label the same items", names[t])
		}
		b.sources = append(b.sources, rows)
	}
	b.rows = len(b.ids)
	return nil
}

func (b *beside) Schema() *dataset.Schema { return b.schema }

func (b *beside) Next() (*dataset.Chunk, error) { return b.limited() }

func (b *beside) nextChunk() (*dataset.Chunk, error) {
	const cellsPerChunk = 1 << 18
	lo, hi := b.next, min(b.rows, b.next+1+cellsPerChunk/max(16, len(b.schema.Columns)))
	b.next = hi
	if lo == hi {
		return nil, io.EOF
	}
	c := &dataset.Chunk{Rows: hi - lo}
	if b.ids != nil {
		c.IDs = b.ids[lo:hi]
	}
	if _, texts := b.schema.Widths(); texts > 0 {
		c.Texts = b.texts(lo, hi)
	} else {
		c.Float32 = b.numbers(lo, hi)
	}
	return c, nil
}

// rowOf returns an item's row in table t, or −1.
func (b *beside) rowOf(t, item int) int {
	switch {
	case b.sources == nil:
		return item
	case item < len(b.sources[t]):
		return int(b.sources[t][item])
	}
	return -1
}

func (b *beside) numbers(lo, hi int) []float32 {
	cells := make([]float32, 0, (hi-lo)*len(b.schema.Columns))
	for item := lo; item < hi; item++ {
		for t, part := range b.parts {
			width := len(part.Float32) / max(1, part.Rows)
			if row := b.rowOf(t, item); row >= 0 {
				cells = append(cells, part.Float32[row*width:][:width]...)
				continue
			}
			for range width {
				cells = append(cells, float32(math.NaN()))
			}
		}
	}
	return cells
}

func (b *beside) texts(lo, hi int) (columns [][]string) {
	for t, part := range b.parts {
		for _, whole := range part.Texts {
			column := make([]string, hi-lo)
			for i := range column {
				if row := b.rowOf(t, lo+i); row >= 0 {
					column[i] = whole[row]
				}
			}
			columns = append(columns, column)
		}
	}
	return columns
}
