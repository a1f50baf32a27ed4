package prepare

import (
	"cmp"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/matrix"
)

// summary describes the Numbers, as read, in the first rows of a sample.
type summary struct {
	rows    int
	columns []columnSummary

	zeros     float64 // their share of the cells
	whole     bool    // no cell has a fraction
	low, high float64 // the least and the greatest cell other than zero
	nines     int     // the cells that look like a code for "missing"
	rowLength float64 // the median count of a row's cells other than zero

	// Some of the cells on either side of zero, without their sign.
	positives, negatives []weighted
}

type columnSummary struct {
	set, fractions int32   // the cells other than zero, and those of them that are not whole
	size           float64 // the largest, without its sign
	shallow, deep  float64 // the sums over the rows with the lower and the higher totals
}

func summarize(b *Binding, s sample) *summary {
	var entries []entry
	var lengths []weighted
	var totals []float64
	cells := 0
	for _, r := range s.first(maxSummaryRows).rows {
		if len(totals) >= minSummaryRows && cells >= summaryCells {
			break
		}
		entries = b.readEntries(entries[:0], r)
		cells += len(entries)
		lengths, totals = append(lengths, weighted{float64(len(entries)), 1}), append(totals, depth(entries))
	}
	v := &summary{rows: len(totals), columns: make([]columnSummary, len(b.numbers)), whole: true, low: math.Inf(1), high: math.Inf(-1)}
	v.zeros = 1 - float64(cells)/float64(v.rows*len(v.columns))
	v.rowLength = quantile(lengths, 0.5)

	byTotal := matrix.Count(v.rows)
	slices.SortStableFunc(byTotal, func(a, b int32) int { return cmp.Compare(totals[a], totals[b]) })
	cutoff := math.MaxUint64 / uint64(1+cells/summaryValues)
	for rank, i := range byTotal {
		entries = b.readEntries(entries[:0], s.rows[i])
		for _, e := range entries {
			if !math.IsNaN(e.value) {
				v.add(e, 2*rank >= v.rows, random.Mix(uint64(i)<<32|uint64(e.column)) <= cutoff)
			}
		}
	}
	return v
}

func (v *summary) add(e entry, deep, drawn bool) {
	c := &v.columns[e.column]
	c.set++
	c.size = max(c.size, math.Abs(e.value))
	if e.value != math.Trunc(e.value) {
		c.fractions++
		v.whole = false
	}
	if isNines(e.value) {
		v.nines++
	}
	if deep {
		c.deep += e.value
	} else {
		c.shallow += e.value
	}
	v.low, v.high = min(v.low, e.value), max(v.high, e.value)
	switch {
	case !drawn:
	case e.value > 0:
		v.positives = append(v.positives, weighted{e.value, 1})
	default:
		v.negatives = append(v.negatives, weighted{-e.value, 1})
	}
}

// positive returns a quantile of the positive cells.
func (v *summary) positive(q float64) float64 { return quantile(v.positives, q) }

// negative returns a quantile of how far the negative cells lie below zero, or 0 if there are none.
func (v *summary) negative(q float64) float64 { return quantile(v.negatives, q) }

// isCommon reports whether a column is set in most rows.
func (v *summary) isCommon(c columnSummary) bool { return 2*int(c.set) > v.rows }
