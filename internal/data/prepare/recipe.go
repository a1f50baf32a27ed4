package prepare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/num/matrix"
)

// Recipe is a fitted preparation. Its steps apply to one row at a time, in the
// order of its fields; an empty field is a step not taken.
type Recipe struct {
	TableColumns int    // how many columns the fitted table had
	IDName       string // the header of its id column, if it had one
	Numbers      []Column
	Categories   []Column
	Aside        []Column // columns that their values ruled out; they are not read, but a refit weighs them again
	Missing      string

	Depth       float64   // x ← log(1 + Depth · x / Σx)
	LogUnit     float64   // x ← ±log(1 + |x| / LogUnit)
	TermWeights []float64 // x ← x · weight, for each of the Numbers, and then x ← x / ‖x‖
	Shares      []float32 // no step: each of the Numbers' mean share of that Σx or ‖x‖², for Restrict
	Kept        []int32   // the Numbers that go on, ascending
	Longitude   int       // if not 0, which of those that go on, from 1, gains 360 where it is under Seam
	Seam        float64
	// A missing value is that of the nearest donor, or else its fill. Donors are rows, one after another.
	Donors, DonorFactors, Fills []float64
	Cofactors                   []float64 // x ← asinh(x / cofactor), where that is not 0
	Centers                     []float64 // x ← (x − center) · factor
	Factors                     []float64
	Bound                       float64 // x ← ±(Bound + log(1 + |x| − Bound)), where |x| is over Bound
	// Here each category adds one 0-or-1 value for each of its levels.
	Metric string
	// x ← (x − origin) · Unit, so that float32 can hold it and its square.
	Origin []float64
	Unit   float64
	Basis  matrix.Dense[float32] // x ← Basis · x
	// Residuals says that each row's squared distance from the span of the Basis is kept. Models before format 3 lack it.
	Residuals bool
	Sphere    bool // x ← x / ‖x‖, and the residual becomes its share of the row's squared length

	Batches *Batches // x ← x − the shift of its batch at x
}

// Column is a column that a recipe reads.
type Column struct {
	Name   string    // empty if the table had no header
	Index  int       // among the fitted table's columns
	Number int       // as the user counts: from 1, with the id column
	Levels []string  // of a category
	Codes  []float64 // of a number: the values that mean "missing"
}

// Label returns the name to show for the column.
func (c Column) Label() string {
	if c.Name == "" {
		return fmt.Sprintf("column %d", c.Number)
	}
	return c.Name
}

// Width returns the length of a prepared row.
func (r *Recipe) Width() int {
	if r.Basis.Rows > 0 {
		return r.Basis.Rows
	}
	return r.expanded()
}

// measured returns how many numeric columns go on after the choice of the most variable.
func (r *Recipe) measured() int {
	if r.Kept != nil {
		return len(r.Kept)
	}
	return len(r.Numbers)
}

// measuredColumn returns the j-th of them.
func (r *Recipe) measuredColumn(j int) Column {
	if r.Kept != nil {
		j = int(r.Kept[j])
	}
	return r.Numbers[j]
}

// expanded returns the length of a row before projection.
func (r *Recipe) expanded() int {
	width := r.measured()
	for _, category := range r.Categories {
		width += len(category.Levels)
	}
	return width
}

// Names returns a name for each column of Binding.Original.
func (r *Recipe) Names() []string { return matrix.Pick(r.rowNames(), r.shownOrder()) }

// PointNames returns a name for each value of a prepared row, or nil if those are components.
func (r *Recipe) PointNames() []string {
	if r.Basis.Rows > 0 {
		return nil
	}
	return r.rowNames()
}

// rowNames returns a name for each value of a row before projection.
func (r *Recipe) rowNames() []string {
	names := make([]string, 0, r.expanded())
	for j := range r.measured() {
		names = append(names, r.measuredColumn(j).Label())
	}
	for _, category := range r.Categories {
		for _, level := range category.Levels {
			names = append(names, category.Label()+" = "+level)
		}
	}
	return names
}

// Check refuses a recipe whose parts do not fit together, as one from a damaged file may not.
func (r *Recipe) Check() error {
	columns := slices.Concat(r.Numbers, r.Categories, r.Aside)
	indices := make([]int, len(columns))
	for i, column := range columns {
		indices[i] = column.Index
	}
	slices.Sort(indices)
	n, width := r.measured(), r.expanded()
	fits := width > 0 && ascendingBelow(indices, r.TableColumns) && ascendingBelow(r.Kept, len(r.Numbers)) &&
		!slices.ContainsFunc(r.Categories, func(c Column) bool { return !ascending(c.Levels) }) &&
		len(r.Fills) == n && len(r.Centers) == len(r.Factors) && noneOr(r.Factors, n) && noneOr(r.Cofactors, n) &&
		noneOr(r.TermWeights, len(r.Numbers)) && noneOr(r.Shares, len(r.Numbers)) && (r.LogUnit > 0 || r.LogUnit == 0 && r.TermWeights == nil) && r.Bound >= 0 &&
		r.Longitude >= 0 && r.Longitude <= n && (r.Donors == nil || n > 0 && len(r.Donors)%n == 0 && len(r.DonorFactors) == n) &&
		len(r.Origin) == width && r.Unit > 0 && r.Depth >= 0 && len(r.Basis.Data) == r.Basis.Rows*width
	if !fits || !r.Batches.sound(r) {
		return fault.Invalidf("the model's preparation is damaged")
	}
	return Options{Missing: r.Missing, Metric: r.Metric}.Check()
}

func noneOr[T any](values []T, n int) bool { return values == nil || len(values) == n }

func ascending[T cmp.Ordered](values []T) bool {
	return slices.IsSorted(values) && len(slices.Compact(slices.Clone(values))) == len(values)
}

func ascendingBelow[T int | int32](values []T, end int) bool {
	return len(values) == 0 || ascending(values) && values[0] >= 0 && int(values[len(values)-1]) < end
}
