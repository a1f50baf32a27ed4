package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/matrix"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// proximities is how far apart the items of a dataset are.
type proximities struct {
	distance.Source // *distance.Points for observations
	// table has the features, as its Stream, with the weights and the report. For a matrix it has only a report.
	table  *prepare.Table
	items  itemList // every item of the dataset, with those that table.Kept leaves out
	metric string   // empty for a matrix
}

// metricOptions is the options of any job that measures distances.
type metricOptions interface {
	GetMetric() string
	GetP() float64
}

func metricOf(o metricOptions) distance.Metric {
	return distance.Metric{Name: o.GetMetric(), P: o.GetP()}
}

// proximities loads a dataset as observations under a metric, or as the distances
// or similarities that it holds.
func (t *task) proximities(ctx context.Context, role string, metric distance.Metric) (*proximities, error) {
	return t.proximitiesUnder(ctx, role, metric, prepare.Options{})
}

// proximitiesUnder is proximities with other defaults for preparing observations.
func (t *task) proximitiesUnder(ctx context.Context, role string, metric distance.Metric, defaults prepare.Options) (*proximities, error) {
	source, err := t.source(ctx, role)
	if err != nil {
		return nil, err
	}
	options := t.preparation()
	if holds := options.Holds(source.Schema); holds != dataset.Observations {
		if err := checkMatrixOptions(options, metric, holds); err != nil {
			return nil, err
		}
		return givenProximities(ctx, source, holds)
	}
	p, load := &proximities{metric: metric.Canonical()}, prepare.Open
	numbers, _ := source.Schema.Widths()
	if p.metric == "gower" || p.metric == "hamming" && (numbers == 0 || len(options.Categorical) > 0) {
		load = prepare.LoadMixed
	}
	if p.table, err = load(ctx, source, options.Or(defaults)); err != nil {
		return nil, err
	}
	if p.items, err = listItems(ctx, "the data", source); err != nil {
		return nil, err
	}
	metric.Categorical = p.table.Categorical
	if p.table.Data != nil {
		p.Source, err = distance.Measure(ctx, p.table.Dense, metric)
	} else {
		p.Source, err = distance.MeasureStream(ctx, p.table.Stream(), metric)
	}
	return p, namePlace(err, p.table.Kept, p.items.ids, p.table.Names)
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

func givenProximities(ctx context.Context, source *dataset.Source, holds string) (*proximities, error) {
	given, names := numberTable(ctx, source)
	given.Similarities = holds == dataset.Similarities
	var ids []string
	if !distance.IsCondensed(given.Rows, given.Cols) {
		var err error
		if ids, err = sourceIDs(ctx, source); err != nil {
			return nil, err
		}
		if ids == nil && !slices.Contains(names, "") {
			ids = names
		}
	}
	m, err := given.Source(ctx)
	if err != nil {
		return nil, namePlace(err, nil, ids, names)
	}
	report := prepare.Report{Items: m.Len(), Usable: m.Len(), Columns: given.Cols}
	if given.Similarities {
		report.Steps = []string{"took each distance as the similarity of an item to itself minus the similarity given"}
	}
	return &proximities{Source: m, table: &prepare.Table{Report: report}, items: itemList{"the data", m.Len(), ids}}, nil
}

// namePlace rewrites the place in a distance.PlaceError as the user knows it.
func namePlace(err error, kept []int32, ids, columns []string) error {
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

// summary says what was done to the data.
func (p *proximities) summary() *concordv1.PreparationSummary {
	return wire.EncodeReport(p.table.Report)
}

// ids returns those of the items that p measures, or nil if they just count from 1.
func (p *proximities) ids() []string {
	if p.table.Kept == nil {
		return p.items.ids
	}
	if p.items.ids != nil {
		return matrix.Pick(p.items.ids, p.table.Kept)
	}
	numbers := make([]string, len(p.table.Kept))
	for i, row := range p.table.Kept {
		numbers[i] = strconv.Itoa(int(row) + 1)
	}
	return numbers
}

// spread returns a cluster for every item of the dataset, with 0 for those left out.
func (p *proximities) spread(clusters []int32) []int32 {
	if p.table.Kept == nil {
		return clusters
	}
	all := make([]int32, p.items.rows)
	for i, row := range p.table.Kept {
		all[row] = clusters[i]
	}
	return all
}

// take returns the labels, which belong to another table's items, of those that p measures.
func (p *proximities) take(labels []int32, of itemList) (taken []int32, warning string, err error) {
	if taken, warning, err = of.carry(labels, p.items); err == nil && p.table.Kept != nil {
		taken = matrix.Pick(taken, p.table.Kept)
	}
	return taken, warning, err
}
