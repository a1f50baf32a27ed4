// Package table reads files as people have them, and yields them as chunks of a dataset. It decides syntax alone: the
// format, the header, the id column, and which columns are numbers. What is a feature is decided later, on the server.
// Each format has a folder, and format.go lists them.
package table

import (
	"errors"
	"slices"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/reshape"
	"github.com/concord/concord/internal/data/table/scan"
)

// Options override what would be detected. The zero value detects everything.
type Options = scan.Options

// Table is an open table. It is a dataset.Reader whose chunks are never reused.
type Table struct{ raw *scan.Table }

// Open reads the start of a table. Several paths, or a folder of shards, are one table.
func Open(paths []string, options Options) (*Table, error) {
	t, err := openShards(paths, options)
	if err != nil {
		return nil, err
	}
	if err := finish(t, options); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return &Table{t}, nil
}

// finish applies the options that do not depend on the format.
func finish(t *scan.Table, options Options) error {
	if t.Schema.IDName != "" && slices.Contains(options.Text, t.Schema.IDName) {
		t.Schema.TextIDs = true
	}
	if options.Labels && !options.KeepNumbers {
		reshape.NumbersToText(t)
	}
	if options.Annotations != "" {
		if err := annotate(t, options); err != nil {
			return err
		}
	}
	if !options.Live {
		reshape.NoteRepeatedIDs(t)
	}
	t.Next = reshape.LimitChunks(t.Next)
	return scan.CheckSchemaSize(t.Schema)
}

// Schema says what the columns are.
func (t *Table) Schema() *dataset.Schema { return t.raw.Schema }

// Next returns the next rows, and io.EOF after the last.
func (t *Table) Next() (*dataset.Chunk, error) { return t.raw.Next() }

// Close releases the files.
func (t *Table) Close() error { return t.raw.Close() }

// Notes says how the table is read, and then the choices that a user may want
// to overrule. Reading to the end may add some.
func (t *Table) Notes() []string {
	layout, items := "read "+t.raw.Name+" as "+t.raw.Description, "rows"
	if t.raw.Transposed {
		items = "columns"
	}
	if s := t.raw.Schema; s.IDPosition > 0 {
		layout += "; ids in " + scan.ColumnName(s.IDPosition-1, s.IDName)
	}
	return append([]string{layout + "; items are the " + items + " (--transpose switches)"}, t.raw.Remarks...)
}

// Dropped returns those of Options.Drop that the table has left out.
func (t *Table) Dropped() []string { return t.raw.Dropped }

// ReadAll returns the rest of a table as one chunk, with its numbers in Float64.
func ReadAll(r dataset.Reader) (*dataset.Chunk, error) {
	width, texts := r.Schema().Widths()
	all := &dataset.Chunk{Texts: make([][]string, texts)}
	row := make([]float64, width)
	err := scan.Each(r.Next, func(c *dataset.Chunk) error {
		all.Rows += c.Rows
		all.IDs = append(all.IDs, c.IDs...)
		for i := range c.Rows {
			c.Numbers(row, i)
			all.Float64 = append(all.Float64, row...)
		}
		for j, cells := range c.Texts {
			all.Texts[j] = append(all.Texts[j], cells...)
		}
		return nil
	})
	return all, err
}
