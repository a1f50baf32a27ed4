// Package reshape holds the steps that apply to a table of any format, such as transposing it.
package reshape

import (
	"slices"
	"strconv"
	"strings"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
	"github.com/concord/concord/internal/num/matrix"
)

// Transpose reads the whole table and makes items of its numeric columns, or
// of its text columns if it has no others. It leaves out the columns named in drop.
func Transpose(t *scan.Table, drop []string) error {
	old := t.Schema
	width, _ := old.Widths()
	var chunks []*dataset.Chunk
	schema := &dataset.Schema{Holds: old.Holds}
	if err := scan.Each(t.Next, func(c *dataset.Chunk) error {
		for i := range c.Rows {
			column := dataset.Column{Text: width == 0}
			if len(c.IDs) > 0 {
				column.Name = c.IDs[i]
			}
			schema.Columns = append(schema.Columns, column)
		}
		chunks = append(chunks, c)
		return scan.CheckColumns(len(schema.Columns))
	}); err != nil {
		return err
	}
	// A feature's name or number is left to the job.
	drop = slices.DeleteFunc(slices.Clone(drop), func(name string) bool {
		number, err := strconv.Atoi(name)
		return err == nil && number <= len(schema.Columns) || hasColumn(schema, name) || !hasColumn(old, name)
	})
	var ids, left []string
	var slots []int32 // of the items among the old columns
	for j, slot := range old.Slots() {
		switch column := old.Columns[j]; {
		case slices.ContainsFunc(drop, func(name string) bool { return strings.EqualFold(name, column.Name) }):
		case column.Text == (width == 0):
			ids, slots = append(ids, column.Name), append(slots, int32(slot))
		case !t.FeaturesInRows:
			left = append(left, scan.Quoted(column.Name))
		}
	}
	if len(left) > 0 {
		t.Notef("left out the text in %s, which describes features", scan.Listed(left))
	}
	features, items := len(schema.Columns), len(ids)
	if features == 0 || items == 0 {
		return scan.ErrNoRows
	}
	if width == 0 {
		t.ItemNotes = nil
	}
	for _, note := range t.ItemNotes {
		schema.Columns = append(schema.Columns, dataset.Column{Name: note.Name, Text: true, Annotation: true})
	}
	t.Schema, t.Transposed, t.Dropped = schema, true, drop
	// Eight items at least, so that each cache line of the source is used whole.
	t.Next = scan.ReadAhead(t, scan.InSpans(items, max(8, scan.RowsPerChunk(8*features)), func(lo, hi int) (*dataset.Chunk, error) {
		c := &dataset.Chunk{Rows: hi - lo}
		switch {
		case width == 0:
			c.Texts = textsOfColumns(chunks, slots[lo:hi])
		case !slices.ContainsFunc(chunks, func(c *dataset.Chunk) bool { return c.Float32 == nil }):
			c.Float32 = numbersOfColumns[float32](chunks, width, features, slots[lo:hi])
		default:
			c.Float64 = numbersOfColumns[float64](chunks, width, features, slots[lo:hi])
		}
		if scan.CountFilled(ids[:1])+scan.CountFilled(ids[items-1:]) > 0 {
			c.IDs = ids[lo:hi:hi]
		}
		for _, note := range t.ItemNotes {
			c.Texts = append(c.Texts, matrix.Pick(note.Cells, slots[lo:hi]))
		}
		return c, nil
	}))
	return nil
}

func hasColumn(schema *dataset.Schema, name string) bool {
	return name != "" && slices.ContainsFunc(schema.Columns, func(c dataset.Column) bool { return strings.EqualFold(c.Name, name) })
}

// numbersOfColumns returns some columns of dense chunks, one after another.
func numbersOfColumns[T float32 | float64](chunks []*dataset.Chunk, width, rows int, slots []int32) []T {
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

func scatter[To, From float32 | float64](dst []To, stride int, values []From, slots []int32) {
	for j, slot := range slots {
		dst[j*stride] = To(values[slot])
	}
}

// textsOfColumns returns, for each row, its cells in some text columns.
func textsOfColumns(chunks []*dataset.Chunk, slots []int32) [][]string {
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
