package input

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/distance"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Proximities is how far apart the items of a dataset are.
type Proximities struct {
	distance.Source // *distance.Points for observations
	// Table has the features, as its Stream, with the weights and the report. For a matrix it has only a report.
	Table  *prepare.Table
	Items  ItemList // every item of the dataset, with those that table.Kept leaves out
	Metric string   // empty for a matrix
}

// MetricOptions is the options of any job that measures distances.
type MetricOptions interface {
	GetMetric() string
	GetP() float64
}

// MetricOf returns the metric that a job's options name.
func MetricOf(o MetricOptions) distance.Metric {
	return distance.Metric{Name: o.GetMetric(), P: o.GetP()}
}

// LoadProximities loads a dataset as observations under a metric, or as the distances
// or similarities that it holds.
func LoadProximities(ctx context.Context, t *plan.Task, role string, metric distance.Metric) (*Proximities, error) {
	return LoadProximitiesUnder(ctx, t, role, metric, prepare.Options{})
}

// LoadProximitiesUnder is LoadProximities with other defaults for preparing observations.
func LoadProximitiesUnder(ctx context.Context, t *plan.Task, role string, metric distance.Metric, defaults prepare.Options) (*Proximities, error) {
	source, err := t.Source(ctx, role)
	if err != nil {
		return nil, err
	}
	options := Preparation(t)
	if holds := options.Holds(source.Schema); holds != dataset.Observations {
		if err := checkMatrixOptions(options, metric, holds); err != nil {
			return nil, err
		}
		return givenProximities(ctx, source, holds)
	}
	p, load := &Proximities{Metric: metric.Canonical()}, prepare.Open
	numbers, _ := source.Schema.Widths()
	if p.Metric == "gower" || p.Metric == "hamming" && (numbers == 0 || len(options.Categorical) > 0) {
		load = prepare.LoadMixed
	}
	if options.Missing == prepare.Pairwise {
		load, metric.Pairwise = prepare.LoadGapped, true
	}
	if p.Table, err = load(ctx, source, options.Or(defaults)); err != nil {
		return nil, err
	}
	if p.Items, err = ListItems(ctx, "the data", source); err != nil {
		return nil, err
	}
	metric.Categorical = p.Table.Categorical
	if p.Table.Data != nil {
		p.Source, err = distance.Measure(ctx, p.Table.Dense, metric)
	} else {
		p.Source, err = distance.MeasureStream(ctx, p.Table.Stream(), metric)
	}
	return p, NamePlace(err, p.Table.Kept, p.Items.IDs, p.Table.Names)
}

func checkMatrixOptions(o prepare.Options, metric distance.Metric, holds string) error {
	asked := func(value string) bool {
		return !slices.Contains([]string{"", prepare.Auto, prepare.None, prepare.Off, prepare.Refuse}, value)
	}
	for _, option := range []struct {
		name  string
		given bool
	}{
		{"metric", metric.Canonical() != "euclidean"}, {"columns", len(o.Columns) > 0}, {"drop", len(o.Drop) > 0},
		{"categorical", len(o.Categorical) > 0}, {"weights", o.Weights != ""}, {"top-variable", o.TopVariable > 0},
		{"missing", asked(o.Missing)}, {"scale", asked(o.Scale)}, {"pca", asked(o.PCA)}, {"normalize", asked(o.Normalize)},
	} {
		if option.given {
			return fault.Invalidf("--%s is for observations, but the data holds %s", option.name, holds)
		}
	}
	return nil
}

func givenProximities(ctx context.Context, source *dataset.Source, holds string) (*Proximities, error) {
	given, names := NumberTable(ctx, source)
	given.Similarities = holds == dataset.Similarities
	var ids []string
	if !distance.IsCondensed(given.Rows, given.Cols) {
		var err error
		if ids, err = plan.SourceIDs(ctx, source); err != nil {
			return nil, err
		}
		if ids == nil && !slices.Contains(names, "") {
			ids = names
		}
	}
	m, err := given.Source(ctx)
	if err != nil {
		return nil, NamePlace(err, nil, ids, names)
	}
	report := prepare.Report{Items: m.Len(), Usable: m.Len(), Columns: given.Cols}
	if given.Similarities {
		report.Steps = []string{"took each distance as the similarity of an item to itself minus the similarity given"}
	}
	return &Proximities{Source: m, Table: &prepare.Table{Report: report}, Items: ItemList{"the data", m.Len(), ids}}, nil
}

// NamePlace rewrites the place in a distance.PlaceError as the user knows it.
func NamePlace(err error, kept []int32, ids, columns []string) error {
	place, ok := errors.AsType[*distance.PlaceError](err)
	if !ok {
		return err
	}
	var row, column string
	if i := place.Row; i != distance.Whole {
		if kept != nil {
			i = int(kept[i])
		}
		if row = fmt.Sprintf("data row %d", i+1); i < len(ids) {
			row += fmt.Sprintf(" (%.60q)", ids[i])
		}
	}
	if j := place.Column; j != distance.Whole {
		if column = fmt.Sprintf("column %d", j+1); j < len(columns) && columns[j] != "" {
			column = fmt.Sprintf("column %.60q", columns[j])
		}
	}
	if row != "" && column != "" {
		row += ", "
	}
	return fault.Invalidf("%s%s %s", row, column, place.Problem)
}

// Summary says what was done to the data.
func (p *Proximities) Summary() *concordv1.PreparationSummary {
	return wire.EncodeReport(p.Table.Report)
}
