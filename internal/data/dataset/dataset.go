// Package dataset is a table as read: ids, and named numeric and text columns, in chunks.
package dataset

import (
	"context"
	"iter"
)

// Schema says what the columns of a table are.
type Schema struct {
	Columns    []Column // in the file's order, without the id column
	IDName     string   // the id column's header, if it had one
	IDPosition int      // where the id column stood, from 1; 0 if it was no column
	TextIDs    bool     // the ids are text even if they all read as integers
	Holds      string   // what the file format says the table holds, if it does
}

// The values of Schema.Holds.
const (
	Observations = "observations"
	Distances    = "distances"
	Similarities = "similarities"
	Counts       = "counts"
)

// Column is one column of a table.
type Column struct {
	Name       string // empty if the table had no header
	Text       bool
	Annotation bool // describes the items, and is not a feature by default
	Number     int  // where it stood in the file, from 1, if other columns were left out; otherwise 0
}

// Number returns where column i stood in the file, counting from 1 with the id column.
func (s *Schema) Number(i int) int {
	switch {
	case s.Columns[i].Number > 0:
		return s.Columns[i].Number
	case s.IDPosition > 0 && s.IDPosition <= i+1:
		return i + 2
	default:
		return i + 1
	}
}

// Widths returns how many columns hold numbers and how many hold text.
func (s *Schema) Widths() (numbers, texts int) {
	for _, column := range s.Columns {
		if column.Text {
			texts++
		}
	}
	return len(s.Columns) - texts, texts
}

// Chunk is consecutive rows of a table. Its numeric cells lie row by row in one
// of Float32, Float64 and Sparse, with NaN where a value is missing.
type Chunk struct {
	Rows    int
	IDs     []string // none if the items count from 1
	Float32 []float32
	Float64 []float64
	Sparse  *Sparse
	Texts   [][]string // by text column, then by row; empty where missing
}

// Sparse is compressed sparse rows: row i owns entries Starts[i] to Starts[i+1]-1.
type Sparse struct {
	Starts  []uint32
	Columns []uint32 // ascending within a row
	Values  []float32
}

// Numbers copies the numeric cells of one row into dst, which has one place for each.
func (c *Chunk) Numbers(dst []float64, row int) {
	switch width := len(dst); {
	case c.Sparse != nil:
		clear(dst)
		for e := c.Sparse.Starts[row]; e < c.Sparse.Starts[row+1]; e++ {
			dst[c.Sparse.Columns[e]] = float64(c.Sparse.Values[e])
		}
	case c.Float32 != nil:
		for j, v := range c.Float32[row*width : (row+1)*width] {
			dst[j] = float64(v)
		}
	default:
		copy(dst, c.Float64[row*width:(row+1)*width])
	}
}

// Slice returns rows lo to hi-1, which share the chunk's memory.
func (c *Chunk) Slice(lo, hi int) *Chunk {
	part := &Chunk{
		Rows:    hi - lo,
		IDs:     rowsOf(c.IDs, c.Rows, lo, hi),
		Float32: rowsOf(c.Float32, c.Rows, lo, hi),
		Float64: rowsOf(c.Float64, c.Rows, lo, hi),
	}
	if s := c.Sparse; s != nil {
		first, end := s.Starts[lo], s.Starts[hi]
		part.Sparse = &Sparse{Columns: s.Columns[first:end], Values: s.Values[first:end]}
		for _, start := range s.Starts[lo : hi+1] {
			part.Sparse.Starts = append(part.Sparse.Starts, start-first)
		}
	}
	for _, cells := range c.Texts {
		part.Texts = append(part.Texts, cells[lo:hi])
	}
	return part
}

// Pieces yields the chunk in parts, each with its first row, that are small even when every
// row is expanded to width cells, as a sparse row or one with categories may be.
func (c *Chunk) Pieces(width int) iter.Seq2[int, *Chunk] {
	const cells = 1 << 21
	rows := max(1, cells/max(1, width))
	return func(yield func(int, *Chunk) bool) {
		if c.Rows <= rows {
			yield(0, c)
			return
		}
		for lo := 0; lo < c.Rows; lo += rows {
			if !yield(lo, c.Slice(lo, min(c.Rows, lo+rows))) {
				return
			}
		}
	}
}

func rowsOf[T any](cells []T, rows, lo, hi int) []T {
	width := len(cells) / rows
	return cells[lo*width : hi*width]
}

// Reader yields a table once, in order: a file on its way to a server.
type Reader interface {
	Schema() *Schema
	// Next returns io.EOF after the last chunk.
	Next() (*Chunk, error)
}

// Source is a stored table, whose chunks can be read in any order and at once.
type Source struct {
	Schema *Schema
	// Starts holds each chunk's first row, counting from 0 in the whole dataset,
	// and then the row after the last chunk.
	Starts []int
	// Chunk loads chunk i, which the caller must not change.
	Chunk func(ctx context.Context, i int) (*Chunk, error)
	// Spill, if set, keeps bytes outside memory for work on a long table. It may be called from several goroutines.
	Spill func(ctx context.Context, data []byte) (load func(context.Context) ([]byte, error), err error)
}

// Span returns chunks lo to hi-1, whose rows keep their numbers.
func (s *Source) Span(lo, hi int) *Source {
	span := *s
	span.Starts = s.Starts[lo : hi+1]
	span.Chunk = func(ctx context.Context, i int) (*Chunk, error) { return s.Chunk(ctx, lo+i) }
	return &span
}

// Source returns the chunk as a table of its own, whose rows count from first.
func (c *Chunk) Source(schema *Schema, first int) *Source {
	return &Source{Schema: schema, Starts: []int{first, first + c.Rows}, Chunk: func(context.Context, int) (*Chunk, error) { return c, nil }}
}

// Chunks returns the number of chunks.
func (s *Source) Chunks() int { return len(s.Starts) - 1 }

// Rows returns the number of rows.
func (s *Source) Rows() int { return s.Starts[s.Chunks()] - s.Starts[0] }

// BadRow is an error after which a Reader can go on with the next row.
type BadRow struct {
	Text  string // the row as it was written
	Cause error
}

func (b *BadRow) Error() string { return b.Cause.Error() }
func (b *BadRow) Unwrap() error { return b.Cause }
