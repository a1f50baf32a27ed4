package table

import (
	"slices"
	"strconv"
	"strings"

	"github.com/concord/concord/internal/data/dataset"
)

// textColumn is a whole column of text.
type textColumn struct {
	name  string
	cells []string
}

// transpose reads the whole table and makes items of its numeric columns, or
// of its text columns if it has no others. It leaves out the columns named in drop.
func (t *Table) transpose(drop []string) error {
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
	// A feature's name or number is left to the job.
	drop = slices.DeleteFunc(slices.Clone(drop), func(name string) bool {
		number, err := strconv.Atoi(name)
		return err == nil && number <= len(schema.Columns) || hasColumn(schema, name) || !hasColumn(old, name)
	})
	var ids, left []string
	var slots []int // of the items among the old columns
	for j, slot := range old.Slots() {
		switch column := old.Columns[j]; {
		case slices.ContainsFunc(drop, func(name string) bool { return strings.EqualFold(name, column.Name) }):
		case column.Text == (width == 0):
			ids, slots = append(ids, column.Name), append(slots, slot)
		case !t.featuresInRows:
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
	t.schema, t.transposed, t.dropped = schema, true, drop
	// Eight items at least, so that each cache line of the source is used whole.
	t.next = ahead(t, inSpans(items, max(8, rowsPerChunk(8*features)), func(lo, hi int) *dataset.Chunk {
		c := &dataset.Chunk{}
		switch {
		case width == 0:
			c.Texts = textsOfColumns(chunks, slots[lo:hi])
		case !slices.ContainsFunc(chunks, func(c *dataset.Chunk) bool { return c.Float32 == nil }):
			c.Float32 = numbersOfColumns[float32](chunks, width, features, slots[lo:hi])
		default:
			c.Float64 = numbersOfColumns[float64](chunks, width, features, slots[lo:hi])
		}
		if filled(ids[:1])+filled(ids[items-1:]) > 0 {
			c.IDs = ids[lo:hi:hi]
		}
		for _, note := range t.itemNotes {
			c.Texts = append(c.Texts, pick(note.cells, slots[lo:hi]))
		}
		return c
	}))
	return nil
}

func hasColumn(schema *dataset.Schema, name string) bool {
	return name != "" && slices.ContainsFunc(schema.Columns, func(c dataset.Column) bool { return strings.EqualFold(c.Name, name) })
}

func pick[T any](cells []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = cells[place]
	}
	return picked
}

// numbersOfColumns returns some columns of dense chunks, one after another.
func numbersOfColumns[T float32 | float64](chunks []*dataset.Chunk, width, rows int, slots []int) []T {
	values, row := make([]T, len(slots)*rows), 0
	for _, c := range chunks {
		for i := range c.Rows {
			if c.Float32 != nil {
				scatter(values[row:], rows, c.Float32[i*width:], slots)
			} else {
				scatter(values[row:], rows, c.Float64[i*width:], slots)
			}
			row++
		}
	}
	return values
}

func scatter[To, From float32 | float64](dst []To, stride int, values []From, slots []int) {
	for j, slot := range slots {
		dst[j*stride] = To(values[slot])
	}
}

// textsOfColumns returns, for each row, its cells in some text columns.
func textsOfColumns(chunks []*dataset.Chunk, slots []int) [][]string {
	var rows [][]string
	for _, c := range chunks {
		for i := range c.Rows {
			row := make([]string, 0, len(slots))
			for _, slot := range slots {
				row = append(row, c.Texts[slot][i])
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
