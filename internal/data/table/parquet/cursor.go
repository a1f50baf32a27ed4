package parquet

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/concord/concord/internal/data/table/scan"
	"github.com/concord/concord/internal/num/matrix"
)

// cursor reads a leaf a page at a time. The cells that it returns may lie in the pages.
type cursor[T any] struct {
	*leaf
	decode func(parquet.Page) ([]T, error) // the values that are not null
	null   T
	lends  bool // otherwise its pages are left to the garbage collector

	group      int
	pages      parquet.Pages
	open       []parquet.Page // since the last call of lend
	dictionary []T
	cells      []T    // what is left of the page
	levels     []byte // for each of them in a repeated leaf: 0 where a row starts
}

func numberCursor[T float32 | float64](l *leaf) *cursor[T] {
	return &cursor[T]{leaf: l, null: T(math.NaN()), lends: true, decode: func(page parquet.Page) ([]T, error) {
		switch data := page.Data(); {
		case !l.plain:
			return eachValue(page, func(v *parquet.Value) T { return T(l.number(v)) })
		case l.kind == parquet.Float:
			return scan.Converted[T](data.Float()), nil
		case l.kind == parquet.Double:
			return scan.Converted[T](data.Double()), nil
		case l.kind == parquet.Int32:
			return scan.Converted[T](data.Int32()), nil
		default:
			return scan.Converted[T](data.Int64()), nil
		}
	}}
}

func textCursor(l *leaf) *cursor[string] {
	return &cursor[string]{leaf: l, decode: func(page parquet.Page) ([]string, error) {
		if !l.plain || l.kind != parquet.ByteArray {
			return eachValue(page, l.text)
		}
		data := page.Data()
		text, offsets := data.ByteArray()
		cells := make([]string, max(0, len(offsets)-1))
		for i := range cells {
			cells[i] = scan.CleanText(scan.AsString(text[offsets[i]:offsets[i+1]]))
		}
		return cells, nil
	}}
}

// eachValue decodes a page of any type.
func eachValue[T any](page parquet.Page, convert func(*parquet.Value) T) (cells []T, err error) {
	for reader, values := page.Values(), make([]parquet.Value, 128); err == nil; {
		var n int
		if n, err = reader.ReadValues(values); n == 0 && err == nil {
			err = io.ErrNoProgress
		}
		for i := range values[:n] {
			if !values[i].IsNull() {
				cells = append(cells, convert(&values[i]))
			}
		}
	}
	return cells, scan.ReplaceEOF(err, nil)
}

// nextPage moves on to the next page that has cells, or returns io.EOF.
func (c *cursor[T]) nextPage() error {
	for c.cells = nil; len(c.cells) == 0; {
		if c.group == len(c.chunks) {
			return io.EOF
		}
		if c.pages == nil {
			c.pages, c.dictionary = c.chunks[c.group].Pages(), nil
		}
		page, err := c.pages.ReadPage()
		if errors.Is(err, io.EOF) {
			err = c.pages.Close()
			c.pages, c.group = nil, c.group+1
		} else if err == nil {
			err = c.load(page)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *cursor[T]) load(page parquet.Page) (err error) {
	if c.lends {
		c.open = append(c.open, page)
	}
	c.levels = page.RepetitionLevels()
	if page.Dictionary() == nil {
		c.cells, err = c.decode(page)
	} else {
		if c.dictionary == nil {
			if c.dictionary, err = c.decode(page.Dictionary().Page()); err != nil {
				return err
			}
		}
		data := page.Data()
		c.cells = matrix.Pick(c.dictionary, data.Int32())
	}
	if levels := page.DefinitionLevels(); err == nil && bytes.Count(levels, []byte{c.defined}) < len(levels) {
		values := c.cells
		c.cells = slices.Repeat([]T{c.null}, len(levels))
		for i, level := range levels {
			if level == c.defined {
				c.cells[i], values = values[0], values[1:]
			}
		}
	}
	return err
}

// take returns the next n cells of a leaf that is not repeated.
func (c *cursor[T]) take(n int) (cells []T, err error) {
	for len(cells) < n {
		if len(c.cells) == 0 {
			if err := c.nextPage(); err != nil {
				return nil, scan.DamagedError(err)
			}
		}
		cells = c.extend(cells, min(n-len(cells), len(c.cells)))
	}
	return cells, nil
}

// row returns the cells of a repeated leaf's next row. An empty list is one null.
func (c *cursor[T]) row() (cells []T, err error) {
	for {
		if len(c.cells) == 0 {
			if err := c.nextPage(); errors.Is(err, io.EOF) && cells != nil {
				return cells, nil
			} else if err != nil {
				return nil, scan.DamagedError(err)
			}
		}
		own := 1 - min(1, len(cells)) // the start of this row
		n := bytes.IndexByte(c.levels[own:], 0)
		if n >= 0 {
			c.levels = c.levels[own+n:]
			return c.extend(cells, own+n), nil
		}
		cells = c.extend(cells, len(c.cells))
		if err := scan.CheckColumns(len(cells)); err != nil {
			return nil, err
		}
	}
}

// extend moves n cells to the end of some, and copies them only if there are any.
func (c *cursor[T]) extend(cells []T, n int) []T {
	more := c.cells[:n:n]
	c.cells = c.cells[n:]
	if cells == nil {
		return more
	}
	return append(cells, more...)
}

// lend returns the pages that hold the cells read since its last call. The caller must release them.
func (c *cursor[T]) lend() []parquet.Page {
	pages := c.open
	c.open = nil
	if len(c.cells) > 0 {
		c.open = append(c.open, pages[len(pages)-1])
		parquet.Retain(c.open[0])
	}
	return pages
}
