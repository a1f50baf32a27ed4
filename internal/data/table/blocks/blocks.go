// Package blocks reads the binary tables that the R package writes: names, ids, text and numbers
// as they lie in memory, a block of rows at a time. docs/r.md has the layout.
package blocks

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
)

// Format is a table in blocks.
var Format = scan.Format{Name: "blocks", Magic: []string{Magic}, Read: readBlocks}

// Magic starts the file.
const Magic = "\x93BLOCKS1"

// How the numbers of a block lie.
const (
	byRow = iota
	byColumn
	sparse
)

var errCutShort = fault.Invalidf("the file is cut short")

// block is some rows, not yet checked.
type block struct {
	rows, layout                        int
	ids, texts, values, starts, columns []byte
}

func readBlocks(t *scan.Table, in *scan.Input, _ scan.Options) (err error) {
	schema, err := readSchema(in)
	if err != nil {
		return err
	}
	t.Description, t.Schema = "a table in blocks", schema
	numbers, texts := schema.Widths()
	done, named := 0, false
	t.Next = scan.ReadAhead(t, func() (scan.Task, error) {
		b, err := readBlock(in)
		if done == 0 {
			named, err = len(b.ids) > 0, scan.ReplaceEOF(err, scan.ErrNoRows)
		}
		first, hasIDs := done, named
		done += b.rows
		return func() (*dataset.Chunk, error) {
			c, err := b.decode(numbers, texts, hasIDs)
			if err != nil {
				return nil, fault.Invalidf("the block that starts at row %d is damaged: %w", first+1, err)
			}
			if row, slot := c.FirstInfinite(); row >= 0 {
				column := numberColumn(schema, slot)
				return nil, scan.InfiniteError(first+row+1, column, schema.Columns[column].Name)
			}
			return c, nil
		}, err
	})
	return nil
}

// numberColumn returns the place among all columns of a numeric one.
func numberColumn(schema *dataset.Schema, slot int) int {
	for i, s := range schema.Slots() {
		if s == slot && !schema.Columns[i].Text {
			return i
		}
	}
	return slot
}

func readSchema(in io.Reader) (*dataset.Schema, error) {
	start := make([]byte, len(Magic))
	if _, err := io.ReadFull(in, start); err != nil || string(start) != Magic {
		return nil, fault.Invalidf("the file does not start as a table in blocks does")
	}
	var kinds, nameBytes []byte
	if err := readArrays(in, &kinds, &nameBytes); err != nil {
		return nil, err
	}
	if err := scan.CheckColumns(len(kinds)); err != nil {
		return nil, err
	}
	names, err := splitStrings(nameBytes, len(kinds))
	if err != nil || len(kinds) == 0 || strings.Trim(string(kinds), "nta") != "" {
		return nil, fault.Invalidf("the list of columns is damaged")
	}
	schema := &dataset.Schema{}
	for i, kind := range kinds {
		schema.Columns = append(schema.Columns, dataset.Column{Name: names[i], Text: kind != 'n', Annotation: kind == 'a'})
	}
	return schema, nil
}

// readBlock returns io.EOF for the block of no rows that ends the file.
func readBlock(in io.Reader) (b block, err error) {
	var head [2]uint32
	if binary.Read(in, binary.LittleEndian, &head) != nil {
		return b, errCutShort
	}
	if b.rows, b.layout = int(head[0]), int(head[1]); b.rows == 0 {
		return b, io.EOF
	}
	err = readArrays(in, &b.ids, &b.texts, &b.values, &b.starts, &b.columns)
	return b, err
}

// readArrays reads each array's size and then its bytes.
func readArrays(in io.Reader, arrays ...*[]byte) error {
	for _, array := range arrays {
		var size uint32
		err := binary.Read(in, binary.LittleEndian, &size)
		if err == nil && size <= scan.MaxMessageBytes {
			*array = make([]byte, size)
			_, err = io.ReadFull(in, *array)
		} else if err == nil { // a size is not trusted with more memory than the bytes that come
			var grown bytes.Buffer
			_, err = io.CopyN(&grown, in, int64(size))
			*array = grown.Bytes()
		}
		if err != nil {
			return errCutShort
		}
	}
	return nil
}

// splitStrings returns so many strings, each of which ends in a zero byte.
func splitStrings(data []byte, count int) ([]string, error) {
	if bytes.Count(data, []byte{0}) != count || !utf8.Valid(data) {
		return nil, fmt.Errorf("it needs %s in UTF-8", fault.Counted(count, "string"))
	}
	return strings.Split(string(data), "\x00")[:count], nil
}

func (b block) decode(numbers, texts int, hasIDs bool) (_ *dataset.Chunk, err error) {
	c := &dataset.Chunk{Rows: b.rows}
	if hasIDs || len(b.ids) > 0 {
		if c.IDs, err = splitStrings(b.ids, b.rows); err != nil || !hasIDs {
			return nil, fmt.Errorf("every row or none must have an id, in UTF-8")
		}
	}
	cells, err := splitStrings(b.texts, b.rows*texts)
	if err != nil {
		return nil, err
	}
	c.Texts = slices.Collect(slices.Chunk(cells, b.rows))
	switch {
	case b.layout == sparse:
		c.Sparse = &dataset.Sparse{Starts: packed.Values[uint32](b.starts), Columns: packed.Values[uint32](b.columns), Values: packed.Values[float32](b.values)}
		return c, c.Sparse.Check(b.rows, numbers)
	case b.layout > sparse || len(b.values) != 8*b.rows*numbers:
		return nil, fmt.Errorf("it needs %s", fault.Counted(b.rows*numbers, "number"))
	}
	c.Float64 = packed.Values[float64](b.values)
	if b.layout == byColumn {
		c.Float64 = inRowOrder(c.Float64, b.rows, numbers)
	}
	return c, nil
}

func inRowOrder(byColumn []float64, rows, columns int) []float64 {
	cells := make([]float64, len(byColumn))
	for j := range columns {
		for i, value := range byColumn[j*rows:][:rows] {
			cells[i*columns+j] = value
		}
	}
	return cells
}
