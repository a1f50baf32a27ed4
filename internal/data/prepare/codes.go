package prepare

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/concord/concord/internal/data/dataset"
)

// isNines reports whether a value looks like a code for "missing": −9, 99, −999, 9999.9 and so on.
func isNines(v float64) bool {
	if v > -9 && v < 99 {
		return false
	}
	switch math.Floor(math.Abs(v)) {
	case 9, 99, 999, 9999, 99_999, 999_999, 9_999_999, 99_999_999, 999_999_999:
		return true
	}
	return false
}

// extent is the range of a column's ordinary values.
type extent struct{ low, high float64 }

// excludes reports whether a code lies far outside the range. A negative code does if no value is negative, or if it is
// negativeCodeGap ranges below. A positive one must be twice the maximum and positiveCodeGap ranges above it.
func (e extent) excludes(code float64) bool {
	width := e.high - e.low
	switch {
	case !(width > 0):
		return false
	case code < 0:
		return e.low >= 0 || e.low-code >= negativeCodeGap*width
	}
	return code >= 2*e.high && code-e.high >= positiveCodeGap*width
}

// findCodes takes a value of all nines for missing if it mostly occurs far outside its columns' ranges.
func (f *fitter) findCodes(ctx context.Context) error {
	numbers := f.recipe.Numbers
	if f.summary.nines == 0 && len(numbers) > maxUnitColumns {
		return nil
	}
	extents := slices.Repeat([]extent{{math.Inf(1), math.Inf(-1)}}, len(numbers))
	places := map[float64][]int{} // the column of each occurrence
	row := make([]float64, len(numbers))
	for _, r := range f.sample.within(summaryCells, len(numbers), minSummaryRows).first(profileRows).rows {
		f.binding.readNumbers(row, r)
		for j, v := range row {
			if isNines(v) {
				places[v] = append(places[v], j)
			} else if !math.IsNaN(v) {
				extents[j] = extent{min(extents[j].low, v), max(extents[j].high, v)}
			}
		}
	}
	found := false
	for _, code := range slices.Sorted(maps.Keys(places)) {
		outside := countOf(places[code], func(j int) bool { return extents[j].excludes(code) })
		if outside < minCodes || 2*outside < len(places[code]) {
			continue
		}
		for j := range numbers {
			if extents[j].excludes(code) {
				numbers[j].Codes = append(numbers[j].Codes, code)
			}
		}
		f.report.stepf("took %.10g for a missing value; --normalize none takes it as it is", code)
		found = true
	}
	if !found {
		return nil
	}
	return f.resample(ctx)
}

// withGaps returns a chunk with NaN in place of the recipe's codes: a copy, if the recipe has any.
func (b *Binding) withGaps(chunk *dataset.Chunk) *dataset.Chunk {
	if b.codes == nil {
		return chunk
	}
	c := *chunk
	dense := func(i int) int { return i % b.width }
	c.Float32, c.Float64 = blank(c.Float32, b.codes, dense), blank(c.Float64, b.codes, dense)
	if s := c.Sparse; s != nil {
		c.Sparse = &dataset.Sparse{Starts: s.Starts, Columns: s.Columns, Values: blank(s.Values, b.codes, func(i int) int { return int(s.Columns[i]) })}
	}
	return &c
}

// blank compares in single precision, so that −999.9 is the same code however it is stored.
func blank[T float32 | float64](cells []T, codes [][]float64, slotOf func(i int) int) []T {
	cells = slices.Clone(cells)
	for i, cell := range cells {
		for _, code := range codes[slotOf(i)] {
			if float32(cell) == float32(code) {
				cells[i] = T(math.NaN())
			}
		}
	}
	return cells
}
