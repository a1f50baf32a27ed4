package table

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/concord/concord/internal/dataset"
)

// maxTotals is how many rows at the end of a table may sum it up.
const maxTotals = 3

// dropTotals leaves out the rows at a table's end that are named "Total" or
// "Mean" and do hold the sums or the means of the rows above. It reads one chunk ahead.
func (t *Table) dropTotals() {
	width, texts := t.schema.Widths()
	if width == 0 || texts == 0 && t.schema.IDPosition == 0 {
		return
	}
	next, above := t.next, totals{sums: make([]float64, width), gaps: make([]int, width)}
	var held *dataset.Chunk
	t.next = func() (c *dataset.Chunk, err error) {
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
		for items > max(0, c.Rows-maxTotals) && totalsName(c, items-1) != "" {
			items--
		}
		if items == c.Rows {
			return c, nil
		}
		above.add(c, items)
		for i := items; i < c.Rows; i++ {
			if !above.match(c.Float64[i*width:][:width]) {
				return c, nil
			}
		}
		t.notef("passed over the row %s at the end, which sums up the others", quoted(totalsName(c, items)))
		if items == 0 {
			return nil, io.EOF
		}
		return c.Slice(0, items), nil
	}
}

// totalsName returns the cell that calls a row a total, or "".
func totalsName(c *dataset.Chunk, row int) string {
	for _, cells := range append([][]string{c.IDs}, c.Texts...) {
		if row < len(cells) && slices.Contains(
			[]string{"total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal", "mean", "average"},
			strings.ToLower(strings.TrimRight(cells[row], ": "))) {
			return cells[row]
		}
	}
	return ""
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

// match reports whether most of a row's values are their columns' sums or means, as rounded for show.
func (t *totals) match(row []float64) bool {
	agree := 0
	for j, value := range row {
		near := func(want float64) bool { return math.Abs(value-want) <= 0.01*math.Abs(want)+0.005 }
		if near(t.sums[j]) || near(t.sums[j]/float64(t.rows-t.gaps[j])) {
			agree++
		} else if !math.IsNaN(value) {
			agree--
		}
	}
	return agree >= 0 && t.rows > 1
}
