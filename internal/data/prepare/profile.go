package prepare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/data/dataset"
)

// ColumnProfile is one column's use and contents.
type ColumnProfile struct {
	Column
	Use
	Contents
	Text    bool
	Example string // the first text
}

// Contents sums up the cells of a column.
type Contents struct {
	Low, High float64 // +Inf and -Inf if it holds no number
	Missing   int
	sum       float64
}

func (c *Contents) add(v float64) {
	if !(c.Low <= v && v <= c.High) {
		if math.IsNaN(v) {
			c.Missing++
			return
		}
		c.Low, c.High = min(c.Low, v), max(c.High, v)
	}
	c.sum += v
}

// columnContents is those of the numeric and the text columns in some chunks.
type columnContents struct {
	numbers, texts []Contents
	examples       []string // by text column
	set            []int    // by numeric column: the cells that are not a sparse row's zeros
}

func profileColumns(ctx context.Context, source *dataset.Source) ([]ColumnProfile, error) {
	const maxParts = 8
	numbers, texts := source.Schema.Widths()
	empty, parts := []Contents{{Low: math.Inf(1), High: math.Inf(-1)}}, make([]columnContents, min(maxParts, source.Chunks()))
	err := parallel.Try(ctx, len(parts), func(p int) error {
		parts[p] = columnContents{slices.Repeat(empty, numbers), slices.Repeat(empty, texts), make([]string, texts), make([]int, numbers)}
		for i := p * source.Chunks() / len(parts); i < (p+1)*source.Chunks()/len(parts); i++ {
			chunk, err := source.Chunk(ctx, i)
			if err != nil {
				return err
			}
			parts[p].add(chunk)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	profiles := make([]ColumnProfile, len(source.Schema.Columns))
	for i, slot := range source.Schema.Slots() {
		p, set := ColumnProfile{Column: ColumnOf(source.Schema, i), Contents: empty[0], Text: source.Schema.Columns[i].Text}, 0
		for _, part := range parts {
			if p.Text {
				p.Missing, p.Example = p.Missing+part.texts[slot].Missing, cmp.Or(p.Example, part.examples[slot])
				continue
			}
			c := part.numbers[slot]
			p.Contents = Contents{min(p.Low, c.Low), max(p.High, c.High), p.Missing + c.Missing, p.sum + c.sum}
			set += part.set[slot]
		}
		if !p.Text && set < source.Rows() {
			p.add(0)
		}
		profiles[i] = p
	}
	return profiles, nil
}

func (c *columnContents) add(chunk *dataset.Chunk) {
	if s := chunk.Sparse; s != nil {
		for e, column := range s.Columns {
			c.numbers[column].add(float64(s.Values[e]))
			c.set[column]++
		}
	} else {
		addCells(c.numbers, chunk.Float32)
		addCells(c.numbers, chunk.Float64)
		for j := range c.set {
			c.set[j] += chunk.Rows
		}
	}
	for j, cells := range chunk.Texts {
		for _, text := range cells {
			c.examples[j] = cmp.Or(c.examples[j], text)
			if text == "" {
				c.texts[j].Missing++
			}
		}
	}
}

func addCells[T float32 | float64](columns []Contents, cells []T) {
	for ; len(cells) > 0; cells = cells[len(columns):] {
		for j, cell := range cells[:len(columns)] {
			if c, v := &columns[j], float64(cell); c.Low <= v && v <= c.High { // as add does, without a call
				c.sum += v
			} else {
				c.add(v)
			}
		}
	}
}
