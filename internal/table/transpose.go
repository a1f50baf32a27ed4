package table

import (
	"slices"
	"strconv"

	"github.com/concord/concord/internal/dataset"
)

// textColumn is a whole column of text.
type textColumn struct {
	name  string
	cells []string
}

// transpose reads the whole table and makes items of its numeric columns, or
// of its text columns if it has no others.
func (t *Table) transpose() error {
	old := t.schema
	width, _ := old.Widths()
	var chunks []*dataset.Chunk
	schema := &dataset.Schema{Holds: old.Holds}
	if err := each(t.next, func(c *dataset.Chunk) error {
		for i := range c.Rows {
			column := dataset.Column{Text: width == 0}
			if len(c.IDs) > 0 {
				column.Name = c.IDs[i]
			}
			schema.Columns = append(schema.Columns, column)
		}
		chunks = append(chunks, c)
		return checkColumns(len(schema.Columns))
	}); err != nil {
		return err
	}
	var ids, left []string
	for _, column := range old.Columns {
		if column.Text == (width == 0) {
			ids = append(ids, column.Name)
		} else if !t.featuresInRows {
			left = append(left, quoted(column.Name))
		}
	}
	if len(left) > 0 {
		t.notef("left out the text in %s, which describes features", listed(left))
	}
	features, items := len(schema.Columns), len(ids)
	if features == 0 || items == 0 {
		return errNoRows
	}
	if width == 0 {
		t.itemNotes = nil
	}
	for _, note := range t.itemNotes {
		schema.Columns = append(schema.Columns, dataset.Column{Name: note.name, Text: true, Annotation: true})
	}
	t.schema, t.transposed = schema, true
	// Eight items at least, so that each cache line of the source is used whole.
	t.next = ahead(t, inSpans(items, max(8, rowsPerChunk(8*features)), func(lo, hi int) *dataset.Chunk {
		c := &dataset.Chunk{}
		switch {
		case width == 0:
			c.Texts = textsOfColumns(chunks, lo, hi)
		case !slices.ContainsFunc(chunks, func(c *dataset.Chunk) bool { return c.Float32 == nil }):
			c.Float32 = numbersOfColumns[float32](chunks, width, features, lo, hi)
		default:
			c.Float64 = numbersOfColumns[float64](chunks, width, features, lo, hi)
		}
		if filled(ids[:1])+filled(ids[items-1:]) > 0 {
			c.IDs = ids[lo:hi:hi]
		}
		for _, note := range t.itemNotes {
			c.Texts = append(c.Texts, note.cells[lo:hi:hi])
		}
		return c
	}))
	return nil
}

// numbersOfColumns returns columns lo to hi-1 of dense chunks, one after another.
func numbersOfColumns[T float32 | float64](chunks []*dataset.Chunk, width, rows, lo, hi int) []T {
	values, row := make([]T, (hi-lo)*rows), 0
	for _, c := range chunks {
		for i := range c.Rows {
			if c.Float32 != nil {
				scatter(values[row:], rows, c.Float32[i*width:][lo:hi])
			} else {
				scatter(values[row:], rows, c.Float64[i*width:][lo:hi])
			}
			row++
		}
	}
	return values
}

func scatter[To, From float32 | float64](dst []To, stride int, values []From) {
	for j, value := range values {
		dst[j*stride] = To(value)
	}
}

// textsOfColumns returns, for each row, its cells in text columns lo to hi-1.
func textsOfColumns(chunks []*dataset.Chunk, lo, hi int) [][]string {
	var rows [][]string
	for _, c := range chunks {
		for i := range c.Rows {
			row := make([]string, 0, hi-lo)
			for _, cells := range c.Texts[lo:hi] {
				row = append(row, cells[i])
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// listed joins the first few of some names.
func listed(names []string) string {
	const few = 5
	text := names[0]
	for _, name := range names[1:min(len(names), few)] {
		text += ", " + name
	}
	if len(names) > few {
		text += " and " + strconv.Itoa(len(names)-few) + " more"
	}
	return text
}
