// Package scan holds what the readers of all formats share: the options, the input, lines, numbers, ids and limits.
package scan

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/concord/concord/internal/data/dataset"
)

// Options override what would be detected. The zero value detects everything.
type Options struct {
	Format      string   // one of table.Formats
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
	// Stream holds the columns of the stream that a batch is for, if it has any yet. They keep their
	// kinds, and JSON records keep to them, whatever the first rows hold.
	Stream *dataset.Schema
	// NewField, if set, is told of each JSON field that the first records, or the stream, do not have. It is then ignored.
	NewField func(name string)
	// SkipBadRows makes Next return a *dataset.BadRow for a row of text or JSON that it cannot read, and then go on.
	SkipBadRows bool
	// Stdin is read for the path "-". Nil is os.Stdin.
	Stdin io.Reader
	// S3 is read for paths that begin with s3://. Without it they are paths on the disk like any other.
	S3 Storage

	FirstShard *dataset.Schema // the first shard's, which later shards follow
	Bare       bool            // the text has no titles, units, totals or remarks: every row under the header is an item
}

// Table is a file that is being read. A format's reader sets at least Schema, Next and Description.
type Table struct {
	Schema  *dataset.Schema
	Next    func() (*dataset.Chunk, error)
	Closers []func() error

	Name           string   // for messages
	Description    string   // in words, such as "comma-separated text"
	Remarks        []string // what else was detected
	Point          byte     // the decimal mark
	FeaturesInRows bool     // the format's usual items are its columns
	Transposed     bool     // the items are the file's columns
	Oriented       bool     // the reader has applied Options.Transpose itself
	Dropped        []string // those of Options.Drop that were columns of the file
	// ItemNotes are text columns that describe the file's numeric columns.
	ItemNotes []TextColumn
}

// Close releases the files.
func (t *Table) Close() error {
	var err error
	for _, closer := range slices.Backward(t.Closers) {
		err = errors.Join(err, closer())
	}
	t.Closers = nil
	return err
}

// Notef tells the user of a choice that was made in reading.
func (t *Table) Notef(format string, args ...any) {
	t.Remarks = append(t.Remarks, fmt.Sprintf(format, args...))
}

// Each calls do for every chunk that is left.
func Each(next func() (*dataset.Chunk, error), do func(*dataset.Chunk) error) error {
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

// MapChunks passes each chunk through a function on its way to the caller.
func (t *Table) MapChunks(apply func(*dataset.Chunk) (*dataset.Chunk, error)) {
	next := t.Next
	t.Next = func() (*dataset.Chunk, error) {
		c, err := next()
		if err != nil {
			return nil, err
		}
		return apply(c)
	}
}

// Format declares a file format. Package table lists them all.
type Format struct {
	Name       string   // the value of --format
	Extensions []string // of its files in a folder of shards
	// Magic holds the bytes that a binary format may start with. Without any, the format is text and is decoded first.
	Magic []string
	// Detect recognises a text format by its first bytes, from the first that is not blank, and the file's extension.
	Detect func(head, extension string, options Options) bool
	// Read reads as much as gives the schema, and sets up t to yield the rows.
	Read func(t *Table, in *Input, options Options) error
}

// TextColumn is a whole column of text.
type TextColumn struct {
	Name  string
	Cells []string
}
