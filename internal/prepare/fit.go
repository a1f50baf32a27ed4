package prepare

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/concord/concord/internal/dataset"
	"github.com/concord/concord/internal/fault"
)

// RecipeRows is how many distinct rows a recipe is fitted on, if there are so many.
const RecipeRows = 20_000

// Fitted is a recipe, with the points that it makes of the table that it was fitted on.
type Fitted struct {
	Recipe *Recipe
	Points Points
	Report Report

	binding   *Binding
	drawn     sample
	drawnKeys []uint64
}

// Fit finds a recipe for a table, and prepares its distinct usable rows, or a
// weighted sample of limit of them. The result depends on neither the order of
// the rows nor how they are stored. By default missing values are filled, and
// normalising, scaling and projection are decided from the data.
func Fit(ctx context.Context, source *dataset.Source, o Options, limit int, seed uint64) (*Fitted, error) {
	f, err := newFitter(ctx, source, o.Or(clusteringDefaults), false)
	if err != nil {
		return nil, err
	}
	limit = min(limit, source.Rows())
	if err := f.fit(ctx, limit, seed); err != nil {
		return nil, err
	}
	return f.finish(ctx, limit)
}

// finish prepares the first limit rows of the sample.
func (f *fitter) finish(ctx context.Context, limit int) (*Fitted, error) {
	drawn := f.sample.first(limit)
	points, keys, err := pointsOf(ctx, f.binding, drawn)
	if err != nil {
		return nil, err
	}
	f.report.Distinct -= len(drawn.rows) - points.Rows
	return &Fitted{f.recipe, points, f.report, f.binding, drawn, keys}, nil
}

var clusteringDefaults = Options{Missing: Fill, Scale: Auto, PCA: Auto, Normalize: Auto, Doubt: true}

// fitter builds a recipe step by step. Its binding applies the steps found so far.
type fitter struct {
	source  *dataset.Source
	options Options
	uses    []Use
	weights *Column
	recipe  *Recipe
	binding *Binding
	census  *census
	sample  sample
	report  Report
}

// newFitter chooses the columns. With textToo, every category is a feature.
func newFitter(ctx context.Context, source *dataset.Source, o Options, textToo bool) (*fitter, error) {
	schema := source.Schema
	f := &fitter{source: source, options: o, report: Report{Items: source.Rows(), Columns: len(schema.Columns)}}
	if err := o.Check(); err != nil {
		return nil, err
	}
	if source.Rows() == 0 {
		return nil, fault.Invalidf("there are no items: %s", f.shape())
	}
	if err := requireObservations(ctx, source, o); err != nil {
		return nil, err
	}
	var err error
	if f.uses, err = chooseColumns(ctx, source, o, textToo); err != nil {
		return nil, err
	}
	f.recipe = &Recipe{TableColumns: len(schema.Columns), IDName: schema.IDName, Missing: o.Missing, Unit: 1}
	var annotations []string
	for i, use := range f.uses {
		switch column := ColumnOf(schema, i); {
		case use.Role == Feature:
			f.recipe.Numbers = append(f.recipe.Numbers, column)
		case use.Role == Category:
			f.recipe.Categories = append(f.recipe.Categories, column)
		case use.Role == Weight:
			f.weights = &column
			f.report.stepf("weighted the items by %.60s", column.Label())
		case use.Reason != "" && len(o.Columns) == 0:
			annotations = append(annotations, column.Label()+" ("+use.Reason+")")
		}
	}
	if f.report.Features = len(f.recipe.Numbers) + len(f.recipe.Categories); f.report.Features == 0 {
		return nil, fault.Invalidf("no column can be a feature, as none holds measurements or categories: %s", f.shape())
	}
	if len(annotations) > 0 {
		f.report.stepf("not used as features: %s; --columns chooses others", Listed(annotations))
	}
	if o.Normalize == dataset.Counts || o.Normalize == Auto && schema.Holds == dataset.Counts {
		f.recipe.Depth = 1 // until the sample gives the median
	}
	return f, f.bind()
}

func (f *fitter) shape() string { return Shape(f.report.Items, f.report.Columns) }

func (f *fitter) bind() (err error) {
	f.binding, err = f.recipe.Bind(f.source.Schema)
	return err
}

// fit draws a sample of at least limit rows, if there are so many, and finds each step from it.
func (f *fitter) fit(ctx context.Context, limit int, seed uint64) error {
	if err := f.drawSample(ctx, max(limit, RecipeRows), seed); err != nil {
		return err
	}
	s := f.sample.first(RecipeRows)
	f.fitLevels(s)
	if err := f.fitCounts(ctx, s); err != nil {
		return err
	}
	if err := f.bind(); err != nil {
		return err
	}
	if err := f.fitScale(ctx, s); err != nil {
		return err
	}
	return f.fitProjection(ctx, s, seed)
}

func (f *fitter) drawSample(ctx context.Context, n int, seed uint64) error {
	if f.census == nil {
		if err := f.count(ctx); err != nil {
			return err
		}
	}
	drawn, distinct, err := f.census.draw(ctx, n+1, seed) // the last only sets the others' weights
	if err != nil {
		return err
	}
	if f.report.Distinct = distinct; distinct == 0 {
		return fault.Invalidf("every usable row has weight 0 in %s", describe(*f.weights))
	}
	f.census = nil // it may be large, and a Table has its own pointer
	f.sample, err = gather(ctx, f.source, drawn)
	return err
}

// count takes the census, and reports the gaps.
func (f *fitter) count(ctx context.Context) (err error) {
	if f.census, err = takeCensus(ctx, f.source, f.binding, f.weights); err != nil {
		return err
	}
	usable, missing := f.census.usable, f.census.missing
	f.report.Usable, f.report.Missing = usable, missing
	why := "nothing usable"
	if f.options.Missing == Drop {
		why = "a missing value"
	}
	if usable == 0 {
		return fault.Invalidf("every row has %s: %s", why, f.shape())
	}
	unusable := f.report.Items - usable
	if f.recipe.Depth == 0 {
		missing -= unusable * f.report.Features
	}
	if f.options.Missing == Fill && missing > 0 {
		f.report.stepf("filled %s (a number by its column's median)", fault.Counted(missing, "missing value"))
	}
	if unusable > 0 {
		f.report.stepf("left out %s with %s", fault.Counted(unusable, "row"), why)
	}
	return nil
}

// fitLevels gives each category its commonest values. Any other is at the same distance from them all.
func (f *fitter) fitLevels(s sample) {
	const mostLevels = 256
	var names []string
	for c := range f.recipe.Categories {
		category := &f.recipe.Categories[c]
		weights := map[string]float64{}
		for i, r := range s.rows {
			weights[f.binding.level(r, c)] += s.weights[i]
		}
		delete(weights, "")
		levels := slices.SortedFunc(maps.Keys(weights), func(a, b string) int {
			return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b))
		})
		if len(levels) > mostLevels {
			f.report.warnf("%s has %d different values; only the commonest %d are told apart", describe(*category), len(levels), mostLevels)
		}
		category.Levels = slices.Sorted(slices.Values(levels[:min(len(levels), mostLevels)]))
		names = append(names, category.Label())
	}
	if len(names) > 0 {
		f.report.stepf("used as categories: %s", Listed(names))
	}
}

func (f *fitter) fitCounts(ctx context.Context, s sample) (err error) {
	keep := f.options.TopVariable
	if f.recipe.Depth > 0 {
		f.recipe.Depth = medianDepth(f.binding, s)
		f.report.stepf("scaled each item's counts to the median total, %.6g, and took log(1 + x)", f.recipe.Depth)
		if f.options.PCA != Off {
			keep = cmp.Or(keep, variableGenes)
		}
	}
	if keep == 0 && f.options.PCA == Auto && len(f.recipe.Numbers) > variableTerms && len(s.rows) > fewItems && mostlyZeros(f.binding, s.first(fewItems)) {
		keep = variableTerms
	}
	if keep > 0 && keep < len(f.recipe.Numbers) {
		f.recipe.Kept, err = mostVariable(ctx, f.binding, s, keep)
		f.report.stepf("kept the %d most variable of %d features; --top-variable keeps more", keep, len(f.recipe.Numbers))
	}
	return err
}
