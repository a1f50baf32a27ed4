package prepare

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/num/matrix"
)

// Cohort describes a table's usable rows after a recipe's Factors. Under the correlation metric each row is centred too.
type Cohort struct {
	Rows    int
	Mean    []float64
	Squares float64 // the mean squared length
}

// MeasureCohort adds up the rows in order, so the result does not depend on how they are stored.
func (r *Recipe) MeasureCohort(ctx context.Context, source *dataset.Source) (Cohort, error) {
	linear := *r
	linear.Bound, linear.Metric = 0, ""
	b, err := linear.Bind(source.Schema)
	if err != nil {
		return Cohort{}, err
	}
	c, t := Cohort{Mean: make([]float64, r.expanded())}, b.transformer()
	for i := range source.Chunks() {
		chunk, err := source.Chunk(ctx, i)
		if err != nil {
			return c, err
		}
		if err := c.add(t, b.withGaps(chunk), source.Starts[i], r.Metric); err != nil {
			return c, err
		}
	}
	c.Squares /= float64(max(1, c.Rows))
	for j := range c.Mean {
		c.Mean[j] /= float64(max(1, c.Rows))
	}
	return c, nil
}

func (c *Cohort) add(t *transformer, chunk *dataset.Chunk, firstRow int, metric string) error {
	for row := range chunk.Rows {
		ref := rowRef{chunk, row, firstRow + row}
		_, _, usable, err := t.checkRow(ref)
		if err != nil {
			return err
		}
		if !usable {
			continue
		}
		_ = t.transform(t.values, ref) // only a metric can refuse a row
		if metric == Correlation {
			centerRow(t.values)
		}
		c.Rows++
		c.Squares += matrix.SumOfSquares(t.values)
		for j, v := range t.values {
			c.Mean[j] += v
		}
	}
	return nil
}

// Centered returns a recipe that shifts each number, so that the cohort's mean becomes the given mean of
// the fitted points. It does so before the steps that are not linear. Categories stay as they are.
func (r *Recipe) Centered(c Cohort, fitted []float32) *Recipe {
	centered := *r
	centered.Batches = nil // the cohort is one batch, and this is its correction
	centered.Centers = slices.Clone(r.Centers)
	if r.Factors == nil {
		centered.Centers, centered.Factors = make([]float64, r.measured()), slices.Repeat([]float64{1}, r.measured())
	}
	target := r.unprepared(fitted)
	// Rows that get unit length have the mean m if they first have the mean L·m, where L²·(1 − ‖m‖²) is their variance.
	length := 1.0
	if spread := 1 - matrix.Dot(target, target); r.Metric != "" && spread > 0 {
		length = math.Sqrt(max(0, c.Squares-matrix.Dot(c.Mean, c.Mean)) / spread)
	}
	for j, factor := range centered.Factors {
		centered.Centers[j] += (c.Mean[j] - float64(length*target[j])) / factor
	}
	return &centered
}

// unprepared returns Origin + Basisᵀ · mean / Unit. Under Sphere the origin itself is the fitted mean.
func (r *Recipe) unprepared(mean []float32) []float64 {
	row := slices.Clone(r.Origin)
	for axis, coordinate := range mean {
		switch {
		case r.Basis.Rows == 0:
			row[axis] += float64(coordinate) / r.Unit
		case !r.Sphere:
			for j, v := range r.Basis.Row(axis) {
				row[j] += float64(coordinate*v) / r.Unit
			}
		}
	}
	return row
}
