package prepare

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/pca"
)

// Restriction is a recipe without the columns that some table lacks.
type Restriction struct {
	*Recipe
	Used   int      // how many features reached the points of the whole recipe
	Absent []string // those of them that the table lacks
	// Present has the values of a row, before any projection, that are left. Share is their share of all.
	Present []int32
	Share   float64

	axes *kernel.Tiles // the new axes, in the coordinates of the old
}

// Restrict returns the recipe for a table, or refuses one that has under half of the features that are used.
// Columns without names must all be there, which Bind checks.
func (r *Recipe) Restrict(ctx context.Context, schema *dataset.Schema) (Restriction, error) {
	x := Restriction{Recipe: r, Used: r.measured() + len(r.Categories), Share: 1}
	matches, lacking, err := r.match(schema)
	if err != nil || len(lacking) == 0 {
		return x, err
	}
	absent := func(c Column) bool { _, found := matches[c.Index]; return !found }
	var measured []int32
	for j := range r.measured() {
		if column := r.measuredColumn(j); absent(column) {
			x.Absent = append(x.Absent, column.Name)
		} else {
			measured = append(measured, int32(j))
		}
	}
	x.Present = slices.Clone(measured)
	next := int32(r.measured())
	for _, category := range r.Categories {
		if absent(category) {
			x.Absent = append(x.Absent, category.Name)
		} else {
			for level := range int32(len(category.Levels)) {
				x.Present = append(x.Present, next+level)
			}
		}
		next += int32(len(category.Levels))
	}
	if 2*len(x.Absent) > x.Used || len(x.Present) == 0 {
		hint := ""
		if len(x.Absent) == x.Used {
			hint = "; if its features are the rows, add --transpose"
		}
		return x, fault.Invalidf("the data has only %d of the %d features that the model uses, and at least half are needed: it lacks %s; it has %s%s",
			x.Used-len(x.Absent), x.Used, Listed(x.Absent), Listed(labels(schema)), hint)
	}
	x.Share = float64(len(x.Present)) / float64(r.expanded())

	numbers := slices.DeleteFunc(matrix.Count(len(r.Numbers)), func(j int32) bool { return absent(r.Numbers[j]) })
	x.Recipe = r.narrowed(numbers, measured)
	x.Categories = slices.DeleteFunc(slices.Clone(r.Categories), absent)
	x.Origin = matrix.Pick(r.Origin, x.Present)
	x.correctRows(r, r.shareOfTotal(numbers))
	if r.Basis.Rows > 0 && len(x.Absent) > 0 {
		err = x.restrictBasis(ctx)
	}
	if r.Batches != nil && len(x.Absent) > 0 && err == nil {
		batches := *r.Batches
		batches.Anchors, batches.Shifts = x.Move(batches.Anchors), x.Move(batches.Shifts)
		x.Batches = &batches
	}
	return x, err
}

// narrowed returns a copy with some of the Numbers, and with the steps for some of those that go on.
func (r *Recipe) narrowed(numbers, measured []int32) *Recipe {
	n := *r
	n.Numbers, n.TermWeights, n.Shares = matrix.Pick(r.Numbers, numbers), pickAny(r.TermWeights, numbers), pickAny(r.Shares, numbers)
	if r.Kept != nil {
		n.Kept = matrix.Pick(inverse(numbers, len(r.Numbers)), matrix.Pick(r.Kept, measured))
	}
	n.Longitude = 1 + slices.Index(measured, int32(r.Longitude-1))
	n.Fills, n.Cofactors = pickAny(r.Fills, measured), pickAny(r.Cofactors, measured)
	n.Centers, n.Factors = pickAny(r.Centers, measured), pickAny(r.Factors, measured)
	n.Donors, n.DonorFactors = nil, pickAny(r.DonorFactors, measured)
	for donor := range slices.Chunk(r.Donors, max(1, r.measured())) {
		n.Donors = append(n.Donors, matrix.Pick(donor, measured)...)
	}
	return &n
}

// pickAny is Pick for a step that may not be taken.
func pickAny[T any](values []T, places []int32) []T {
	if values == nil {
		return nil
	}
	return matrix.Pick(values, places)
}

// shareOfTotal returns how much of a row's total some of the Numbers hold. Without Shares, all count alike.
func (r *Recipe) shareOfTotal(numbers []int32) float64 {
	share := 0.0
	for _, value := range pickAny(r.Shares, numbers) {
		share += float64(value)
	}
	if share > 0 {
		return share
	}
	return float64(max(1, len(numbers))) / float64(max(1, len(r.Numbers)))
}

// correctRows makes the steps that take a row as a whole give the values that they would in the whole row.
// The columns that are left hold the given share of its total.
func (x Restriction) correctRows(whole *Recipe, total float64) {
	x.Depth *= total
	switch {
	case x.Metric != "" && len(x.Absent) > 0:
		if x.Metric == Correlation { // the mean of the values that are left is taken off each
			offset := matrix.Sum(x.Origin)/float64(len(x.Origin)) - matrix.Sum(whole.Origin)/float64(len(whole.Origin))
			for j := range x.Origin {
				x.Origin[j] -= offset
			}
		}
		// A row of length 1 is the origin and a deviation, of which every value has an equal part.
		deviation := max(0, 1-matrix.Dot(whole.Origin, whole.Origin))
		x.scaleRows(math.Sqrt(matrix.Dot(x.Origin, x.Origin) + float64(deviation*x.Share)))
	case x.Metric != "" || x.TermWeights == nil:
	case x.Factors == nil:
		x.scaleRows(math.Sqrt(total))
	default:
		for j := range x.Factors {
			x.Centers[j] /= math.Sqrt(total)
			x.Factors[j] *= math.Sqrt(total)
		}
	}
}

// scaleRows multiplies each row by a factor before the origin is taken off: (f·x − o)·u = (x − o/f)·f·u.
func (r *Recipe) scaleRows(factor float64) {
	if factor == 0 {
		return
	}
	r.Unit *= factor
	for j := range r.Origin {
		r.Origin[j] /= factor
	}
}

// restrictBasis replaces the axes by orthonormal ones that span what is left of them.
func (x *Restriction) restrictBasis(ctx context.Context) (err error) {
	left := x.Basis.SelectColumns(x.Present)
	old := kernel.NewTiles(left)
	if x.Basis, err = pca.Span(ctx, left); err != nil {
		return err
	}
	if x.Basis.Rows == 0 {
		return fault.Invalidf("the model's components lie wholly in features that the data lacks: %s", Listed(x.Absent))
	}
	axes := matrix.New[float32](x.Basis.Rows, left.Rows)
	kernel.Multiply(axes, x.Basis, old)
	x.axes = kernel.NewTiles(axes)
	return nil
}

// Move returns what points of the whole recipe become once the absent features are taken out of them.
func (x Restriction) Move(points matrix.Dense[float32]) matrix.Dense[float32] {
	if x.axes == nil {
		return points.SelectColumns(x.Present)
	}
	moved := matrix.New[float32](points.Rows, x.Basis.Rows)
	kernel.Multiply(moved, points, x.axes)
	if x.Sphere { // rows get unit length again, so a point keeps its length
		normalizeRows(moved)
		for i := range moved.Rows {
			length := float32(math.Sqrt(matrix.SumOfSquares(points.Row(i))))
			for j := range moved.Cols {
				moved.Row(i)[j] *= length
			}
		}
	}
	return moved
}

// fitShares finds the mean share that each of the Numbers has of a row's counts, or of its squared term weights.
func (f *fitter) fitShares(s sample) {
	const rows = 256 // only sums over many columns are used
	s = s.first(rows)
	shares := make([]float32, len(f.recipe.Numbers))
	var entries []entry
	for _, r := range s.rows {
		entries = f.binding.readEntries(entries[:0], r)
		if f.recipe.TermWeights != nil {
			for i, e := range f.recipe.weighTerms(entries) {
				entries[i].value = e.value * e.value
			}
		}
		total := depth(entries) * float64(len(s.rows))
		for _, e := range entries {
			if e.value > 0 {
				shares[e.column] += float32(e.value / total)
			}
		}
	}
	f.recipe.Shares = shares
}
