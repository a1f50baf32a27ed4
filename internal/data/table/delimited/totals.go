package delimited

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
)

// maxTotals is how many rows at the end of a table may sum it up.
const maxTotals = 3

// dropTotals leaves out the rows at a table's end that are named "Total" or
// "Mean" and do hold the sums or the means of the rows above. It reads one chunk ahead.
func dropTotals(t *scan.Table) {
	width, texts := t.Schema.Widths()
	if width == 0 || texts == 0 && t.Schema.IDPosition == 0 {
		return
	}
	next, above := t.Next, totals{sums: make([]float64, width), gaps: make([]int, width)}
	var held *dataset.Chunk
	t.Next = func() (c *dataset.Chunk, err error) {
		if held == nil {
			if held, err = next(); err != nil {
				return nil, err
			}
		}
		c = held
		if held, err = next(); err == nil {
			above.add(c, c.Rows)
			return c, nil
		} else if !errors.Is(err, io.EOF) {
			return nil, err
		}
		items := c.Rows
		for items > max(0, c.Rows-maxTotals) && slices.ContainsFunc(textsOfRow(c, items-1), isTotalsName) {
			items--
		}
		if items == c.Rows {
			return c, nil
		}
		above.add(c, items)
		for i := items; i < c.Rows; i++ {
			row := c.Float64[i*width:][:width]
			if !above.areSums(row) && !(above.areMeans(row) && hasUniqueName(c, i)) {
				return c, nil
			}
		}
		names := textsOfRow(c, items)
		t.Notef("passed over the row %s at the end, which sums up the others", scan.Quoted(names[slices.IndexFunc(names, isTotalsName)]))
		if items == 0 {
			return nil, io.EOF
		}
		return c.Slice(0, items), nil
	}
}

// textsOfRow returns a row's id and its text cells.
func textsOfRow(c *dataset.Chunk, row int) []string {
	var texts []string
	for _, cells := range append([][]string{c.IDs}, c.Texts...) {
		if row < len(cells) {
			texts = append(texts, cells[row])
		}
	}
	return texts
}

func isTotalsName(cell string) bool {
	return slices.Contains([]string{"total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal", "mean", "average"},
		strings.ToLower(strings.TrimRight(cell, ": ")))
}

// hasUniqueName tells a row of means from an item that is merely "average": its name
// is its only text, and no row above has the same.
func hasUniqueName(c *dataset.Chunk, row int) bool {
	texts := textsOfRow(c, row)
	for above := range row {
		if slices.Equal(textsOfRow(c, above), texts) {
			return false
		}
	}
	return scan.CountFilled(texts) == 1
}

type totals struct {
	rows int
	sums []float64
	gaps []int
}

func (t *totals) add(c *dataset.Chunk, rows int) {
	t.rows += rows
	for row := range slices.Chunk(c.Float64[:rows*len(t.sums)], len(t.sums)) {
		for j, value := range row {
			if math.IsNaN(value) {
				t.gaps[j]++
			} else {
				t.sums[j] += value
			}
		}
	}
}

func (t *totals) mean(j int) float64 { return t.sums[j] / float64(t.rows-t.gaps[j]) }

// areSums reports whether a row sums up the others: a value is within 1% of its column's sum, and at least half of the
// values are that near the sum or the mean. The rest may be rates.
func (t *totals) areSums(row []float64) bool {
	sums, means, others := 0, 0, 0
	for j, value := range row {
		near := func(want float64) bool { return math.Abs(value-want) <= 0.01*math.Abs(want)+0.005 }
		switch {
		case near(t.mean(j)):
			means++
		case near(t.sums[j]):
			sums++
		case !math.IsNaN(value):
			others++
		}
	}
	return t.rows > 1 && sums > 0 && sums+means >= others
}

// areMeans reports whether every value in a row is its column's mean, to the last digit that it shows.
// An ordinary item may well lie near the means.
func (t *totals) areMeans(row []float64) bool {
	for j, value := range row {
		_, decimals, _ := strings.Cut(scan.NumberText(value), ".")
		if math.Abs(value-t.mean(j)) > 0.5*math.Pow10(-len(decimals))+1e-9*math.Abs(value) {
			return false
		}
	}
	return t.rows > 1
}
