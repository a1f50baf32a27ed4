package prepare

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/num/matrix"
)

// tableCoder turns columns of labels into codes, chunk after chunk.
type tableCoder struct {
	schema         *dataset.Schema
	columns, slots []int
	coders         []coder
	codes          []int32
}

func newTableCoder(schema *dataset.Schema, columns []int) *tableCoder {
	return &tableCoder{schema, columns, schema.Slots(), make([]coder, len(columns)), nil}
}

// code returns a row of codes for each column. They last until the next call.
func (t *tableCoder) code(ctx context.Context, chunk *dataset.Chunk) (matrix.Dense[int32], error) {
	width, _ := t.schema.Widths()
	numbers := chunk.Float64
	t.codes = memory.Resize(t.codes, len(t.columns)*chunk.Rows)
	all := matrix.Dense[int32]{Rows: len(t.columns), Cols: chunk.Rows, Data: t.codes}
	if chunk.Sparse != nil {
		numbers = memory.Table[float64](chunk.Rows, width)
		for row := range chunk.Rows {
			chunk.Numbers(numbers[row*width:][:width], row)
		}
	}
	err := parallel.For(ctx, len(t.columns), func(j int) {
		codes, coder, slot := all.Row(j), &t.coders[j], t.slots[t.columns[j]]
		switch {
		case t.schema.Columns[t.columns[j]].Text:
			for row, name := range chunk.Texts[slot] {
				codes[row] = coder.text(name)
			}
		case chunk.Float32 != nil:
			codeNumbers(coder, codes, chunk.Float32, slot, width)
		default:
			codeNumbers(coder, codes, numbers, slot, width)
		}
	})
	if j := slices.IndexFunc(t.coders, func(c coder) bool { return c.rounded }); j >= 0 {
		return all, roundedLabels(t.schema, t.columns[j])
	}
	return all, err
}

// Coded returns a table of labels with numbers in place of their names, which is
// several times cheaper to send and store. If columns are given, it has only those.
func Coded(ctx context.Context, labels dataset.Reader, columns ...int) dataset.Reader {
	schema := *labels.Schema()
	if len(columns) == 0 {
		for j := range schema.Columns {
			columns = append(columns, j)
		}
	}
	schema.Columns, schema.IDPosition = make([]dataset.Column, len(columns)), min(schema.IDPosition, len(columns)+1)
	for j, i := range columns {
		schema.Columns[j] = labels.Schema().Columns[i]
		schema.Columns[j].Text = false
	}
	table := newTableCoder(labels.Schema(), columns)
	return codedReader{&schema, func() (*dataset.Chunk, error) {
		chunk, err := labels.Next()
		if err != nil {
			return nil, err
		}
		codes, err := table.code(ctx, chunk)
		if slices.ContainsFunc(table.coders, func(c coder) bool { return c.count > 1<<24 }) { // float32 would merge them
			return nil, fault.TooLargef("a column has over %d different labels", 1<<24)
		}
		cells := make([]float32, len(codes.Data))
		for j := range columns {
			for row, code := range codes.Row(j) {
				cells[row*len(columns)+j] = float32(code)
				if code < 0 {
					cells[row*len(columns)+j] = float32(math.NaN())
				}
			}
		}
		return &dataset.Chunk{Rows: chunk.Rows, IDs: chunk.IDs, Float32: cells}, err
	}}
}

// Spelled returns a table of labels in which every column is text, and a gap is empty.
func Spelled(labels dataset.Reader) dataset.Reader {
	schema := *labels.Schema()
	slots := schema.Slots()
	width, _ := schema.Widths()
	schema.Columns = slices.Clone(schema.Columns)
	for j := range schema.Columns {
		schema.Columns[j].Text = true
	}
	return codedReader{&schema, func() (*dataset.Chunk, error) {
		chunk, err := labels.Next()
		if err != nil {
			return nil, err
		}
		spelled := &dataset.Chunk{Rows: chunk.Rows, IDs: chunk.IDs}
		for j, column := range labels.Schema().Columns {
			if column.Text {
				spelled.Texts = append(spelled.Texts, chunk.Texts[slots[j]])
				continue
			}
			names := make([]string, chunk.Rows)
			for row := range names {
				name := chunk.Number(width, row, slots[j])
				if math.Abs(name) >= 1<<53 {
					return nil, roundedLabels(labels.Schema(), j)
				}
				if !math.IsNaN(name) {
					names[row] = strconv.FormatFloat(name+0, 'f', -1, 64) // −0 is 0
				}
			}
			spelled.Texts = append(spelled.Texts, names)
		}
		return spelled, nil
	}}
}

func roundedLabels(schema *dataset.Schema, column int) error {
	return fault.Invalidf("%s has labels of 2^53 or more, which as numbers cannot all be told apart; save them as text", describe(ColumnOf(schema, column)))
}

type codedReader struct {
	schema *dataset.Schema
	next   func() (*dataset.Chunk, error)
}

func (r codedReader) Schema() *dataset.Schema       { return r.schema }
func (r codedReader) Next() (*dataset.Chunk, error) { return r.next() }

// coder numbers the names in one column as they appear, with −1 for a gap.
type coder struct {
	count   int32
	small   []int32 // one more than the code of each small whole number; 0 if unseen
	numbers map[float64]int32
	texts   map[string]int32
	rounded bool // a number was so large that its neighbours would equal it
}

// codeNumbers is number for one column of cells, without a call for a small number that is known.
func codeNumbers[T float32 | float64](c *coder, codes []int32, cells []T, column, width int) {
	small := c.small
	for row := range codes {
		name := cells[row*width+column]
		if whole := int(name); uint(whole) < uint(len(small)) && T(whole) == name && small[whole] > 0 {
			codes[row] = small[whole] - 1
		} else {
			codes[row] = c.number(float64(name))
			small = c.small
		}
	}
}

func (c *coder) number(name float64) int32 {
	const smallNumbers = 1 << 12
	if whole := int(name); name >= 0 && name < smallNumbers && float64(whole) == name {
		if whole >= len(c.small) {
			c.small = slices.Grow(c.small, whole+1-len(c.small))[:whole+1]
		}
		if c.small[whole] == 0 {
			c.count++
			c.small[whole] = c.count
		}
		return c.small[whole] - 1
	}
	if math.IsNaN(name) {
		return -1
	}
	c.rounded = c.rounded || math.Abs(name) >= 1<<53
	return lookUp(c, &c.numbers, name)
}

func (c *coder) text(name string) int32 {
	name = strings.TrimSpace(name)
	if name == "" || name == "?" {
		return -1
	}
	if whole, plain := plainDigits(strings.TrimSuffix(name, ".0")); plain {
		return c.number(float64(whole))
	}
	return lookUp(c, &c.texts, name)
}

// plainDigits reads a short number in its one usual spelling, which spares the map.
func plainDigits(text string) (whole int, ok bool) {
	for _, digit := range []byte(text) {
		if digit < '0' || digit > '9' {
			return 0, false
		}
		whole = 10*whole + int(digit-'0')
	}
	return whole, len(text) == 1 || len(text) > 1 && len(text) <= 4 && text[0] != '0'
}

func lookUp[Name comparable](c *coder, codes *map[Name]int32, name Name) int32 {
	code, seen := (*codes)[name]
	if !seen {
		if *codes == nil {
			*codes = map[Name]int32{}
		}
		code, (*codes)[name] = c.count, c.count
		c.count++
	}
	return code
}
