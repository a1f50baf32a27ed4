package stability

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/resample"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// The further datasets that hold the odds of being drawn. Each leaves a blob of its name, in the order of the space.
const (
	ItemOdds    = "item-odds"
	FeatureOdds = "feature-odds"
)

func checkOdds(work *nodev1.Work) error {
	r := resamplingOf(work.GetSpec().GetStability())
	switch given := work.GetDatasets(); {
	case given[ItemOdds] != nil && r.Scheme != resample.Subsample:
		return fault.Invalidf("--%s needs --resample subsample", ItemOdds)
	case given[FeatureOdds] != nil && r.FeatureFraction == 1:
		return fault.Invalidf("--%s needs a --feature-fraction under 1", FeatureOdds)
	}
	return nil
}

// placeOdds puts the odds that were given, if any, in the order of the space.
func (s *stabilityPlan) placeOdds() error {
	datasets := s.Work.GetDatasets()
	for _, role := range []string{ItemOdds, FeatureOdds} {
		if datasets[role] == nil {
			continue
		}
		inputs := s.blobs.Only(ensemble.BlobRows, ensemble.BlobFeatures)
		memory := 16<<20 + 16*(plan.StoredSize(datasets[role])+plan.TotalSize(inputs[ensemble.BlobRows]))
		_, blobs, err := plan.RunOne(s.Planner, "prepare", stepOdds.Call(role, plan.Needs{Datasets: datasets, Inputs: inputs, Memory: memory}))
		if err != nil {
			return err
		}
		s.blobs.Add(blobs)
	}
	return nil
}

var stepOdds = plan.NewStep("odds", writeOdds)

func writeOdds(ctx context.Context, t *plan.Task, role string) (plan.None, error) {
	list, odds, err := readOdds(ctx, t, role)
	if err != nil {
		return plan.None{}, err
	}
	place := oddsOfItems
	if role == FeatureOdds {
		place = oddsOfFeatures
	}
	if odds, err = place(ctx, t, list, odds); err != nil {
		return plan.None{}, err
	}
	if slices.Max(odds) == 0 {
		return plan.None{}, fault.Invalidf("--%s is 0 throughout, so nothing can be drawn", role)
	}
	return plan.None{}, t.WriteBytes(ctx, role, packed.Bytes(odds))
}

// readOdds returns a dataset's one column of numbers.
func readOdds(ctx context.Context, t *plan.Task, role string) (list input.ItemList, odds []float64, err error) {
	numbers, err := input.ReadNumbers(ctx, t, role)
	if err != nil {
		return list, nil, err
	}
	if numbers.Cols != 1 {
		return list, nil, fault.Invalidf("--%s must have one column of numbers, not %d", role, numbers.Cols)
	}
	if row := slices.IndexFunc(numbers.Data, func(v float64) bool { return !(v >= 0) }); row >= 0 {
		return list, nil, fault.Invalidf("data row %d of --%s is negative or missing", row+1, role)
	}
	source, err := t.Source(ctx, role)
	if err != nil {
		return list, nil, err
	}
	list, err = input.ListItems(ctx, "--"+role, source)
	return list, numbers.Data, err
}

// oddsOfItems gives each distinct item the mean odds of its rows.
func oddsOfItems(ctx context.Context, t *plan.Task, list input.ItemList, odds []float64) ([]float64, error) {
	rows, err := ensemble.ReadItemRows(ctx, t)
	if err != nil {
		return nil, err
	}
	places, _, err := list.Carry(matrix.Count(list.Rows), input.ItemList{What: "the data", Rows: len(rows.Of), IDs: rows.IDs})
	if err != nil {
		return nil, err
	}
	n := slices.Max(rows.Of) + 1
	means, copies := make([]float64, n), make([]float64, n)
	for row, item := range rows.Of {
		if places[row] < 0 {
			return nil, fault.Invalidf("%s has no row for the item %.60q", list.What, rows.IDs[row])
		}
		if item >= 0 {
			copies[item]++
			means[item] += (odds[places[row]] - means[item]) / copies[item]
		}
	}
	return means, nil
}

// oddsOfFeatures finds each feature's odds by its name. Odds without ids are those of the data's numeric columns, in order.
func oddsOfFeatures(ctx context.Context, t *plan.Task, list input.ItemList, odds []float64) ([]float64, error) {
	var features []string
	if err := t.Read(ctx, t.Input(ensemble.BlobFeatures)[0], &features); err != nil {
		return nil, err
	}
	if len(features) == 0 {
		return nil, fault.Invalidf("%s cannot go with --pca, which leaves none of the data's own features", list.What)
	}
	names := list.IDs
	if names == nil {
		data, err := t.Source(ctx, plan.Main)
		if err != nil {
			return nil, err
		}
		for i, column := range data.Schema.Columns {
			if !column.Text && !column.Annotation {
				names = append(names, prepare.ColumnOf(data.Schema, i).Label())
			}
		}
		if len(names) != len(odds) {
			return nil, fault.Invalidf("%s has %s and no names, but the data has %d columns of numbers", list.What, fault.Counted(len(odds), "row"), len(names))
		}
	}
	byName := map[string]float64{}
	for i, name := range names {
		if earlier, seen := byName[name]; seen && earlier != odds[i] {
			return nil, fault.Invalidf("%s has two values for the feature %.60q", list.What, name)
		}
		byName[name] = odds[i]
	}
	placed := make([]float64, len(features))
	for j, name := range features {
		var found bool
		if placed[j], found = byName[name]; !found {
			return nil, fault.Invalidf("%s has no row for the feature %.60q", list.What, name)
		}
	}
	return placed, nil
}

// placedOdds returns the input that writeOdds left for a role, or nil without one.
func placedOdds(ctx context.Context, t *plan.Task, role string) ([]float64, error) {
	blobs := t.Input(role)
	if len(blobs) == 0 {
		return nil, nil
	}
	data, err := t.Blobs.Get(ctx, blobs[0])
	return packed.Values[float64](data), err
}
