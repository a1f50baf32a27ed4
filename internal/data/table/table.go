// Package table reads files as people have them, and yields them as chunks of a
// dataset. It decides syntax alone: the format, the header, the id column, and
// which columns are numbers. What is a feature is decided later, on the server.
package table

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
)

// Options override what would be detected. The zero value detects everything.
type Options struct {
	Format      string   // one of Formats
	Delimiter   string   // one character, or "comma", "tab", "semicolon", "bar" or "space"
	Decimal     string   // "." or ","
	Header      string   // "yes" or "no"
	Skip        int      // lines to pass over at the top
	ID          string   // the file's id column, by name or by number from 1, or "none"
	UsualID     string   // without ID, the name of the id column if the file has such a column
	Text        []string // the file's columns to read as text, whatever they hold
	Drop        []string // with Transpose, the names of the file's columns that are to be no items
	Used        []string // if any, the only columns in which a stray word is an error, and in which codes are numbers
	Needed      []string // more columns that a job needs, such as those of a model, which are then not taken for ids after the numbers
	Missing     []string // more spellings of a missing value
	Sheet       string   // a workbook's sheet, by name or by number from 1
	Transpose   bool     // swap the format's usual items and features
	Annotations string   // a file whose columns are joined to the items by id

	// Labels reads every column as text, and a lone line as a column.
	Labels bool
	// KeepNumbers exempts from Labels the columns that a format stores as numbers.
	KeepNumbers bool
	// Distances refuses a sparse matrix that leaves out some pairs, which would be at distance 0.
	Distances bool
	// Vector reads a lone line of numbers as a column.
	Vector bool
	// Live makes Next return the rows that have arrived, without waiting for
	// more. The layout is then detected from the first rows alone.
	Live bool
	// Batch says that the table is one of a stream's, which must all have the same columns however
	// few rows they have. Ids are then not sought after the numbers, where it takes many rows to tell them.
	Batch bool
	// Stdin is read for the path "-". Nil is os.Stdin.
	Stdin io.Reader

	like *dataset.Schema // the first shard's, which later shards follow
	bare bool            // the text has no titles, units, totals or remarks: every row under the header is an item
}

// Table is an open table. It is a dataset.Reader whose chunks are never reused.
type Table struct {
	schema  *dataset.Schema
	next    func() (*dataset.Chunk, error)
	closers []func() error

	name           string   // for messages
	format         string   // in words, such as "comma-separated text"
	remarks        []string // what else was detected
	point          byte     // the decimal mark
	featuresInRows bool     // the format's usual items are its columns
	transposed     bool     // the items are the file's columns
	oriented       bool     // the reader has applied Options.Transpose itself
	dropped        []string // those of Options.Drop that were columns of the file
	// itemNotes are text columns that describe the file's numeric columns.
	itemNotes []textColumn
}

// Open reads the start of a table. Several paths, or a folder of shards, are one table.
func Open(paths []string, options Options) (*Table, error) {
	t, err := openShards(paths, options)
	if err != nil {
		return nil, err
	}
	if err := t.finish(options); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

// finish applies the options that do not depend on the format.
func (t *Table) finish(options Options) error {
	if options.Labels && !options.KeepNumbers {
		t.numbersToText()
	}
	if options.Annotations != "" {
		if err := t.annotate(options); err != nil {
			return err
		}
	}
	if !options.Live {
		t.noteRepeatedIDs()
	}
	t.next = limitChunks(t.next)
	return checkSchemaSize(t.schema)
}

// Schema says what the columns are.
func (t *Table) Schema() *dataset.Schema { return t.schema }

// Next returns the next rows, and io.EOF after the last.
func (t *Table) Next() (*dataset.Chunk, error) { return t.next() }

// Close releases the files.
func (t *Table) Close() error {
	var err error
	for _, closer := range slices.Backward(t.closers) {
		err = errors.Join(err, closer())
	}
	t.closers = nil
	return err
}

// Notes says how the table is read, and then the choices that a user may want
// to overrule. Reading to the end may add some.
func (t *Table) Notes() []string {
	layout, items := "read "+t.name+" as "+t.format, "rows"
	if t.transposed {
		items = "columns"
	}
	if s := t.schema; s.IDPosition > 0 {
		layout += "; ids in " + columnName(s.IDPosition-1, s.IDName)
	}
	return append([]string{layout + "; items are the " + items + " (--transpose switches)"}, t.remarks...)
}

// Dropped returns those of Options.Drop that the table has left out.
func (t *Table) Dropped() []string { return t.dropped }

func (t *Table) notef(format string, args ...any) {
	t.remarks = append(t.remarks, fmt.Sprintf(format, args...))
}

// ReadAll returns the rest of a table as one chunk, with its numbers in Float64.
func ReadAll(r dataset.Reader) (*dataset.Chunk, error) {
	width, texts := r.Schema().Widths()
	all := &dataset.Chunk{Texts: make([][]string, texts)}
	row := make([]float64, width)
	err := each(r.Next, func(c *dataset.Chunk) error {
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

// each calls do for every chunk that is left.
func each(next func() (*dataset.Chunk, error), do func(*dataset.Chunk) error) error {
	for {
		c, err := next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = do(c)
		}
		if err != nil {
			return err
		}
	}
}

// columnName names column j, which counts from 0, as a person would.
func columnName(j int, name string) string {
	if name == "" {
		return fmt.Sprintf("column %d", j+1)
	}
	return fmt.Sprintf("column %d (%s)", j+1, quoted(name))
}

// quoted shows the start of a user's text in a message.
func quoted(text string) string { return fmt.Sprintf("%.60q", text) }

func infiniteError(row, column int, name string) error {
	return fault.Invalidf("row %d, %s: the value is infinite", row, columnName(column, name))
}
