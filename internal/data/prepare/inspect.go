package prepare

import (
	"context"

	"github.com/concord/concord/internal/data/dataset"
)

// Inspection is how a table would be taken, short of clustering it.
type Inspection struct {
	Report
	Holds      string  // observations, distances or similarities
	Dimensions int     // of a prepared row
	Gaps       int     // cells without a value, in any column
	Sum        float64 // of the numeric feature cells as read
	Profiles   []ColumnProfile
}

// Inspect fits a recipe as Fit does, and describes it and every column.
func Inspect(ctx context.Context, source *dataset.Source, o Options, seed uint64) (*Inspection, error) {
	in := &Inspection{Holds: o.Holds(source.Schema)}
	var err error
	if in.Profiles, err = profileColumns(ctx, source); err != nil {
		return nil, err
	}
	undeclared, err := undeclaredDistances(ctx, source, o)
	if err != nil {
		return nil, err
	}
	if in.Holds != dataset.Observations || undeclared {
		in.describeMatrix(source, undeclared)
	} else if err := in.describeFit(ctx, source, o, seed); err != nil {
		return nil, err
	}
	for _, column := range in.Profiles {
		in.Gaps += column.Missing
		if column.Role == Feature {
			in.Sum += column.sum
		}
	}
	return in, nil
}

func (in *Inspection) describeMatrix(source *dataset.Source, undeclared bool) {
	in.Items, in.Usable, in.Columns = source.Rows(), source.Rows(), len(in.Profiles)
	in.Features, _ = source.Schema.Widths()
	for i := range in.Profiles {
		in.Profiles[i].Role = Feature
		if in.Profiles[i].Text {
			in.Profiles[i].Role = Annotation
		}
	}
	if undeclared {
		in.Holds = dataset.Distances
		in.warnf(apparentDistances, source.Rows())
	}
}

func (in *Inspection) describeFit(ctx context.Context, source *dataset.Source, o Options, seed uint64) error {
	f, err := newFitter(ctx, source, o.Or(clusteringDefaults), false)
	if err != nil {
		return err
	}
	if err := f.fit(ctx, 0, seed); err != nil {
		return err
	}
	in.Report, in.Dimensions = f.report, f.recipe.Width()
	for i, use := range f.uses {
		in.Profiles[i].Use = use
	}
	return nil
}
