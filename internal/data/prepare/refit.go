package prepare

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/data/dataset"
)

// Draft returns a recipe that only chooses a table's columns, and no points. It
// refuses the rows that a fitted one would.
func Draft(ctx context.Context, source *dataset.Source, o Options) (*Fitted, error) {
	f, err := newFitter(ctx, source, o.Or(clusteringDefaults), false)
	if err != nil {
		return nil, err
	}
	r := f.recipe
	r.Fills, r.Origin = make([]float64, len(r.Numbers)), make([]float64, len(r.Numbers))
	if len(r.Categories) == 0 { // whose levels, not known yet, would give a row its length
		r.Metric = f.options.Metric
	}
	return &Fitted{Recipe: r, Report: f.report}, nil
}

// Refit fits a recipe to all rows, as Fit does, but reads the columns of an earlier recipe for the same schema.
func Refit(ctx context.Context, source *dataset.Source, o Options, earlier *Recipe, seed uint64) (*Fitted, error) {
	recipe := &Recipe{TableColumns: earlier.TableColumns, IDName: earlier.IDName, Missing: earlier.Missing, Unit: 1}
	for _, column := range inTableOrder(slices.Concat(earlier.Numbers, earlier.Categories, earlier.Aside)) {
		column.Codes = nil
		wasCategory := slices.ContainsFunc(earlier.Categories, func(c Column) bool { return c.Index == column.Index })
		if wasCategory || source.Schema.Columns[column.Index].Text {
			recipe.Categories = append(recipe.Categories, column)
		} else {
			recipe.Numbers = append(recipe.Numbers, column)
		}
	}
	f, err := resume(source, o, recipe)
	if err != nil {
		return nil, err
	}
	f.sortFeatures()
	f.takeNormalization()
	if err = f.bind(); err == nil {
		err = f.fit(ctx, source.Rows(), seed)
	}
	if err != nil {
		return nil, err
	}
	return f.finish(ctx, source.Rows())
}

// Apply prepares all distinct usable rows with a recipe that is already fitted.
func Apply(ctx context.Context, source *dataset.Source, o Options, recipe *Recipe, seed uint64) (*Fitted, error) {
	return applyRecipe(ctx, source, o, recipe, seed, false)
}

// Reproject is Apply with the recipe's projection fitted afresh, so that it shows what is new in the table.
func Reproject(ctx context.Context, source *dataset.Source, o Options, earlier *Recipe, seed uint64) (*Fitted, error) {
	return applyRecipe(ctx, source, o, earlier.Unprojected(), seed, true)
}

func applyRecipe(ctx context.Context, source *dataset.Source, o Options, recipe *Recipe, seed uint64, project bool) (*Fitted, error) {
	f, err := resume(source, o, recipe)
	if err == nil {
		f.draws, f.seed = source.Rows(), seed
		err = f.drawSample(ctx)
	}
	if err == nil && project {
		err = f.fitProjection(ctx, f.sample.first(RecipeRows), seed)
	}
	if err != nil {
		return nil, err
	}
	f.reportGaps()
	return f.finish(ctx, source.Rows())
}

func resume(source *dataset.Source, o Options, recipe *Recipe) (f *fitter, err error) {
	f = &fitter{source: source, options: o.Or(clusteringDefaults), recipe: recipe}
	f.report = Report{Items: source.Rows(), Columns: len(source.Schema.Columns), Features: len(recipe.Numbers) + len(recipe.Categories)}
	if f.weights, err = weightColumn(source.Schema, o); err != nil {
		return nil, err
	}
	return f, f.bind()
}

// CheckWeights refuses a weight that Fit would, in a table of one chunk.
func CheckWeights(source *dataset.Source, chunk *dataset.Chunk, o Options) error {
	column, err := weightColumn(source.Schema, o)
	if err == nil {
		_, err = readWeights(source, 0, chunk, column)
	}
	return err
}

// weightColumn returns nil if the options name none.
func weightColumn(schema *dataset.Schema, o Options) (*Column, error) {
	if o.Weights == "" {
		return nil, nil
	}
	uses, err := namedUses(schema, Options{Weights: o.Weights})
	if err != nil {
		return nil, err
	}
	column := ColumnOf(schema, slices.Index(uses, Use{Role: Weight}))
	return &column, nil
}

// Weights returns the weight of every row, or nil if the options name no column for them.
func Weights(ctx context.Context, source *dataset.Source, o Options) ([]float64, error) {
	column, err := weightColumn(source.Schema, o)
	if column == nil {
		return nil, err
	}
	weights := make([]float64, 0, source.Rows())
	for i := range source.Chunks() {
		chunk, err := source.Chunk(ctx, i)
		if err != nil {
			return nil, err
		}
		some, err := readWeights(source, i, chunk, column)
		if err != nil {
			return nil, err
		}
		weights = append(weights, some...)
	}
	return weights, nil
}
