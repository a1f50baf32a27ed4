package prepare

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
)

// RecipeRows is how many distinct rows a recipe is fitted on, if there are so many.
const RecipeRows = 20_000

// MaxLevels is how many values of a category are told apart.
const MaxLevels = 256

// Fitted is a recipe, with the points that it makes of the table that it was fitted on.
type Fitted struct {
	Recipe *Recipe
	Points Points
	Report Report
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
	f.report.ResidualFactor = asIfHeldOut(points.Residuals, f.leverage)
	if leaders := nearCopies(points.Dense, max(minCopyGroups, f.options.Clusters)); leaders != nil {
		all := points.Rows
		points = points.mergeInto(leaders, keys)
		f.report.stepf("counted %d rows as copies of others, from which they hardly differ", all-points.Rows)
	}
	f.report.Distinct -= len(drawn.rows) - points.Rows
	return &Fitted{f.recipe, points, f.report}, nil
}

var clusteringDefaults = Options{Missing: Fill, Scale: Auto, PCA: Auto, Normalize: Auto, Doubt: true}

// fitter builds a recipe step by step. Its binding applies the steps found so far.
type fitter struct {
	source   *dataset.Source
	options  Options
	uses     []Use
	weights  *Column
	recipe   *Recipe
	binding  *Binding
	keyIndex *keyIndex
	spilled  *spilledIndex // in its place, for a long table
	sample   sample
	report   Report

	draws     int // how many rows the sample is to have
	seed      uint64
	leverage  float64 // of the mean row on the axes; 0 if they were fitted elsewhere
	keepIndex bool    // for a Table; otherwise it goes once the sample is drawn, as it may be large

	summary       *summary
	normalization string // Auto until it is settled
}

// newFitter chooses the columns. With textToo, every category is a feature.
func newFitter(ctx context.Context, source *dataset.Source, o Options, textToo bool) (*fitter, error) {
	schema := source.Schema
	f := &fitter{source: source, options: o, report: Report{Items: source.Rows(), Columns: len(schema.Columns)}}
	if err := o.Check(); err != nil {
		return nil, err
	}
	if o.Missing == Pairwise {
		return nil, fault.Invalidf("--missing pairwise needs the distance of every pair: use it with --base hclust or pam, or with pdist or linkage")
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
		case use.Role == Batch:
			f.recipe.Batches = &Batches{Column: column}
		case use.Reason != "" && len(o.Columns) == 0:
			annotations = append(annotations, column.Label()+" ("+use.Reason+")")
		}
	}
	f.report.Features = len(f.recipe.Numbers) + len(f.recipe.Categories)
	if f.report.Features == 0 {
		return nil, fault.Invalidf("no column can be a feature, as none holds measurements or categories: %s", f.shape())
	}
	if len(annotations) > 0 {
		f.report.stepf("not used as features: %s; --columns chooses others", Listed(annotations))
	}
	if err := f.doubtOrientation(ctx); err != nil {
		return nil, err
	}
	f.sortFeatures()
	f.takeNormalization()
	return f, f.bind()
}

// sortFeatures sorts the features by name for clustering. Other jobs keep the table's order, in which they report
// centroids.
func (f *fitter) sortFeatures() {
	if f.options.Doubt {
		sortByName(f.recipe.Numbers)
		sortByName(f.recipe.Categories)
	}
}

// takeNormalization takes the one that the options or the file's format name.
func (f *fitter) takeNormalization() {
	f.normalization = f.options.Normalize
	if f.normalization == Auto && f.source.Schema.Holds == dataset.Counts {
		f.normalization = dataset.Counts
	}
	f.startNormalization()
}

func (f *fitter) shape() string { return Shape(f.report.Items, f.report.Columns) }

func (f *fitter) bind() (err error) {
	f.binding, err = f.recipe.Bind(f.source.Schema)
	return err
}

// fit draws a sample of at least limit rows, if there are so many, and finds each step from it.
func (f *fitter) fit(ctx context.Context, limit int, seed uint64) error {
	f.draws, f.seed = max(limit, RecipeRows), seed
	if err := f.drawSample(ctx); err != nil {
		return err
	}
	if err := f.recognise(ctx); err != nil {
		return err
	}
	f.reportGaps()
	s := f.sample.first(RecipeRows)
	f.fitLevels(s)
	if err := f.findBatches(s); err != nil {
		return err
	}
	if err := f.fitNormalization(ctx, s); err != nil {
		return err
	}
	if err := f.bind(); err != nil {
		return err
	}
	if err := f.fitScale(ctx, s); err != nil {
		return err
	}
	if err := f.fitProjection(ctx, s, seed); err != nil {
		return err
	}
	return f.fitBatches(ctx, s)
}

func (f *fitter) drawSample(ctx context.Context) error {
	if f.keyIndex == nil && f.spilled == nil {
		if err := f.count(ctx); err != nil {
			return err
		}
	}
	draw := f.keyIndex.draw
	if f.spilled != nil {
		draw = f.spilled.draw
	}
	drawn, distinct, err := draw(ctx, f.draws+1, f.seed) // the last only sets the others' weights
	if err != nil {
		return err
	}
	f.report.Distinct = distinct
	if distinct == 0 {
		return fault.Invalidf("every usable row has weight 0 in %s", describe(*f.weights))
	}
	f.releaseIndex()
	f.sample, err = gather(ctx, f.source, f.binding, drawn)
	return err
}

func (f *fitter) releaseIndex() {
	if !f.keepIndex {
		f.keyIndex, f.spilled = nil, nil
	}
}

// count checks and hashes every row, and records how many are usable.
func (f *fitter) count(ctx context.Context) error {
	c, err := f.index(ctx)
	if err != nil {
		return err
	}
	if c.usable == 0 {
		f.keyIndex, f.spilled = nil, nil
		return fault.Invalidf("every row has %s: %s", f.whyUnusable(), f.shape())
	}
	f.report.Usable, f.report.Missing = c.usable, c.missing
	return nil
}

// index makes the index of the keys, outside memory if the table is long.
func (f *fitter) index(ctx context.Context) (rowCounts, error) {
	rows := f.source.Rows()
	if rows > maxIndexedRows && f.source.Spill != nil && !f.keepIndex {
		spilled, err := spillRows(ctx, f.source, f.binding, f.weights, segmentRows(rows))
		if err != nil {
			return rowCounts{}, err
		}
		f.spilled = spilled
		return spilled.rowCounts, nil
	}
	index, err := indexRows(ctx, f.source, f.binding, f.weights, bucketBitsFor(rows))
	if err != nil {
		return rowCounts{}, err
	}
	f.keyIndex = index
	return index.rowCounts, nil
}

func (f *fitter) whyUnusable() string {
	if f.options.Missing == Drop {
		return "a missing value"
	}
	return "nothing usable"
}

func (f *fitter) reportGaps() {
	missing, unusable := f.report.Missing, f.report.Items-f.report.Usable
	if !f.recipe.countsOnly() {
		missing -= unusable * f.report.Features
	}
	if f.options.Missing == Fill && missing > 0 {
		how := "by its column's median"
		if f.fillsFromDonors() {
			how = "from a similar row"
		}
		f.report.stepf("filled %s (a number %s)", fault.Counted(missing, "missing value"), how)
	}
	if unusable > 0 {
		f.report.stepf("left out %s with %s", fault.Counted(unusable, "row"), f.whyUnusable())
	}
}

// fitLevels gives each category its commonest values. Any other is at the same distance from them all.
func (f *fitter) fitLevels(s sample) {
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
		if len(levels) > MaxLevels {
			f.report.warnf("%s has %d different values; only the commonest %d are told apart", describe(*category), len(levels), MaxLevels)
		}
		category.Levels = slices.Sorted(slices.Values(levels[:min(len(levels), MaxLevels)]))
	}
	if len(f.recipe.Categories) > 0 {
		f.report.stepf("used as categories: %s", listColumns(f.recipe.Categories))
	}
}
