package prepare

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/matrix"
)

// fitScale finds the fills, the scaling, the metric's step, the origin and the unit.
func (f *fitter) fitScale(ctx context.Context, s sample) error {
	recipe, width := f.recipe, f.recipe.expanded()
	if width == 0 {
		return fault.Invalidf("every row has nothing usable: %s", f.shape())
	}
	if f.report.Missing > 0 || f.options.Scale == Standard || f.options.Scale == Robust {
		s = s.within(16<<20, width, 256)
	} else { // a rough median is as good an origin as any
		s = s.within(256<<10, width, 64).first(profileRows)
	}
	read := func(t *transformer, dst []float64, r rowRef) error { t.read(dst, r); return nil }
	columns, medians, err := f.profile(ctx, s, read)
	if err == nil && f.options.Scale == Auto {
		f.fitSeam(columns)
		if recipe.Longitude > 0 {
			columns, medians, err = f.profile(ctx, s, read)
		}
	}
	if err != nil {
		return err
	}
	recipe.Fills = medians[:recipe.measured()]
	if f.fillsFromDonors() {
		if err := f.fitDonors(ctx, columns); err != nil {
			return err
		}
	}
	if err := f.fitFactors(ctx, columns); err != nil {
		return err
	}
	recipe.Metric = f.options.Metric
	if recipe.Metric != "" {
		f.report.stepf("gave each row unit length, for the %s distance", recipe.Metric)
	} else if recipe.Depth > 0 && f.options.Normalize == Auto && f.options.Scale == Auto {
		recipe.Metric = Correlation // logs leave a trace of depth in a row's level and length
		f.report.stepf("centred each row and gave it unit length")
	}
	if recipe.Factors != nil || recipe.Cofactors != nil || recipe.Metric != "" {
		if columns, medians, err = f.profile(ctx, s, (*transformer).transform); err != nil {
			return err
		}
	}
	recipe.Origin = medians
	recipe.Unit = columns.unit(medians)
	if recipe.Unit != 1 {
		f.report.stepf("multiplied every value by %.3g, to bring it within the range of single precision", recipe.Unit)
	}
	return nil
}

// columnSet is some rows of a sample, with NaN for missing values.
type columnSet struct {
	matrix.Dense[float64]
	weights []float64
}

// profile takes a sample through some steps, and returns it with each column's median.
func (f *fitter) profile(ctx context.Context, s sample, steps func(*transformer, []float64, rowRef) error) (columnSet, []float64, error) {
	set := columnSet{matrix.New[float64](len(s.rows), f.recipe.expanded()), s.weights}
	err := parallel.With(ctx, set.Rows, func() func(int) error {
		t := f.binding.transformer()
		return func(i int) error { return steps(t, set.Row(i), s.rows[i]) }
	})
	if err != nil {
		return set, nil, err
	}
	medians := make([]float64, set.Cols)
	return set, medians, set.each(ctx, set.Cols, func(j int, values []weighted) { medians[j] = quantile(values, 0.5) + 0 })
}

// each calls do with the values that each of the first n columns has, on all cores.
func (c columnSet) each(ctx context.Context, n int, do func(j int, values []weighted)) error {
	const span = 8 // columns that share a cache line
	return parallel.With(ctx, (n+span-1)/span, func() func(int) error {
		values := make([]weighted, 0, c.Rows)
		return func(i int) error {
			for j := i * span; j < min(n, (i+1)*span); j++ {
				values = values[:0]
				for row, weight := range c.weights {
					if v := c.Data[row*c.Cols+j]; !math.IsNaN(v) {
						values = append(values, weighted{v + 0, weight})
					}
				}
				do(j, values)
			}
			return nil
		}
	})
}

// unit returns 1 if the upper quartile of the rows' largest deviations from the origin lies between about 2^-32 and
// 2^32, where float32 holds its square. Otherwise it returns the power of two that brings that quartile near 1.
func (c columnSet) unit(origin []float64) float64 {
	const easyExponent = 32
	var reaches []weighted
	for i := range c.Rows {
		reach := 0.0
		for j, v := range c.Row(i) {
			if d := math.Abs(v/2 - origin[j]/2); d > reach {
				reach = d
			}
		}
		if reach > 0 {
			reaches = append(reaches, weighted{reach, 1})
		}
	}
	if _, exponent := math.Frexp(quantile(reaches, 0.75)); exponent < -easyExponent || exponent > easyExponent {
		return math.Ldexp(1, min(-exponent, 1023))
	}
	return 1
}

// fitFactors scales the numeric columns, if asked to or if they are in different units.
func (f *fitter) fitFactors(ctx context.Context, columns columnSet) error {
	recipe, method := f.recipe, f.options.Scale
	if recipe.measured() == 0 || method == None || method == Auto && (!mayDifferInUnits(recipe) || f.options.Metric != "") {
		return nil
	}
	spreads, err := f.spreads(ctx, columns)
	if err != nil {
		return err
	}
	switch method {
	case Standard:
		f.report.stepf("standardised each column to mean 0 and standard deviation 1")
	case Robust:
		f.report.stepf("scaled each column to median 0 and interquartile range 1")
	default:
		if spreads, err = f.chooseScaling(ctx, columns, spreads); err != nil {
			return err
		}
	}
	for _, s := range spreads {
		factor := 1.0
		if s.size > 1e-300 {
			factor = 1 / s.size
		}
		recipe.Centers, recipe.Factors = append(recipe.Centers, s.center), append(recipe.Factors, factor)
	}
	return nil
}

// chooseScaling takes logs where the columns call for them. It returns the spreads to standardise by, or nil.
func (f *fitter) chooseScaling(ctx context.Context, columns columnSet, spreads []spread) ([]spread, error) {
	var all []tails
	var err error
	if f.options.Normalize == Auto {
		if all, err = f.tailsOfColumns(ctx, columns); err != nil {
			return nil, err
		}
	}
	reason, mayDiffer := "they stand beside categories", true
	if len(f.recipe.Categories) == 0 {
		if cofactor := cytometryCofactor(all); cofactor > 0 {
			f.takeLogs(columns, slices.Repeat([]float64{cofactor}, len(all)))
			f.report.stepf("took the columns for cytometry channels, and took asinh(x / %.3g); --scale none leaves them alone", cofactor)
			return nil, nil
		}
		reason, mayDiffer = differentUnits(f.recipe, spreads)
	}
	var skewed []Column
	cofactors := make([]float64, len(all))
	for j, t := range all {
		cofactors[j] = t.cofactor
		if t.cofactor > 0 {
			skewed = append(skewed, f.recipe.measuredColumn(j))
		}
	}
	if reason == "" && mayDiffer && 2*len(skewed) >= len(spreads) {
		reason = "many of them are skewed"
	}
	if reason == "" {
		return nil, nil
	}
	if len(skewed) > 0 {
		f.takeLogs(columns, cofactors)
		f.report.stepf("took logs of the skewed columns: %s", listColumns(skewed))
		spreads, err = f.spreads(ctx, columns)
	}
	f.recipe.Bound = usualDeviations
	f.report.stepf("standardised the columns, as %s; --scale none leaves them alone", reason)
	return spreads, err
}

func (f *fitter) spreads(ctx context.Context, columns columnSet) ([]spread, error) {
	spreads, medians := make([]spread, f.recipe.measured()), slices.Clone(f.recipe.Fills)
	f.recipe.takeLogs(medians)
	return spreads, columns.each(ctx, len(spreads), func(j int, values []weighted) { spreads[j] = spreadOf(values, medians[j], f.options.Scale) })
}

// spread is where a column's values lie.
type spread struct {
	center, size float64
	// For the automatic choice only:
	whole           bool // every value is a whole number
	lowest, highest float64
	typicalGap      float64 // the typical gap between twentieths, which gaps between clusters do not widen
}

func spreadOf(values []weighted, median float64, method string) spread {
	if len(values) == 0 {
		return spread{}
	}
	switch method {
	case Standard:
		return deviation(values, median)
	case Robust:
		if size := quantile(values, 0.75) - quantile(values, 0.25); size > 0 {
			return spread{center: median, size: size}
		}
		return spread{center: median, size: deviation(values, median).size}
	}
	values = withoutOutliers(values, median)
	s := deviation(values, median)
	s.lowest, s.highest, s.typicalGap = rangeAndGap(values)
	s.whole = !slices.ContainsFunc(values, func(v weighted) bool { return v.value != math.Trunc(v.value) })
	return s
}

// deviation returns the mean and the standard deviation (dividing by the total weight).
func deviation(values []weighted, median float64) spread {
	var reach, total, mean, squares float64
	for _, v := range values {
		reach = max(reach, math.Abs(v.value-median))
		total += v.weight
	}
	if reach <= 0x1p-49*math.Abs(median) { // a few roundings
		return spread{center: median}
	}
	for _, v := range values {
		mean += v.weight / total * ((v.value - median) / reach)
	}
	for _, v := range values {
		d := (v.value-median)/reach - mean
		squares += v.weight / total * d * d
	}
	return spread{center: median + mean*reach, size: math.Sqrt(squares) * reach}
}

// withoutOutliers removes the values, such as a code of 99999999, whose distance from the median is over 20 times the
// 90th percentile of the distances that are not zero.
func withoutOutliers(values []weighted, median float64) []weighted {
	const fenceFactor = 20
	var distances []weighted
	for _, v := range values {
		if v.value != median {
			distances = append(distances, weighted{math.Abs(v.value - median), 1})
		}
	}
	if len(distances) < 3 {
		return values
	}
	n := float64(len(distances))
	fence := fenceFactor * quantile(distances, min(0.9, (n-1.5)/n))
	return slices.DeleteFunc(values, func(v weighted) bool { return math.Abs(v.value-median) > fence })
}
