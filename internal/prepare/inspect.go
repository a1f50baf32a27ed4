package prepare

import (
	"context"
	"math"

	"github.com/concord/concord/internal/dataset"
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

// ColumnProfile is one column's use and contents.
type ColumnProfile struct {
	Column
	Use
	Text      bool
	Missing   int
	Low, High float64 // +Inf and -Inf if it holds no number
	Example   string  // the first text

	sum    float64
	listed int // cells that were not a sparse row's zeros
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
		if in.Gaps += column.Missing; column.Role == Feature {
			in.Sum += column.sum
		}
	}
	return in, nil
}

func (in *Inspection) describeMatrix(source *dataset.Source, undeclared bool) {
	in.Items, in.Usable, in.Columns = source.Rows(), source.Rows(), len(in.Profiles)
	in.Features, _ = source.Schema.Widths()
	for i := range in.Profiles {
		if in.Profiles[i].Role = Feature; in.Profiles[i].Text {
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

func profileColumns(ctx context.Context, source *dataset.Source) ([]ColumnProfile, error) {
	profiles := make([]ColumnProfile, len(source.Schema.Columns))
	var numbers, texts []*ColumnProfile
	for i, column := range source.Schema.Columns {
		profiles[i] = ColumnProfile{Column: ColumnOf(source.Schema, i), Text: column.Text, Low: math.Inf(1), High: math.Inf(-1)}
		if column.Text {
			texts = append(texts, &profiles[i])
		} else {
			numbers = append(numbers, &profiles[i])
		}
	}
	for i := range source.Chunks() {
		chunk, err := source.Chunk(ctx, i)
		if err != nil {
			return nil, err
		}
		profileNumbers(numbers, chunk)
		for c, cells := range chunk.Texts {
			for _, text := range cells {
				if text == "" {
					texts[c].Missing++
				} else if texts[c].Example == "" {
					texts[c].Example = text
				}
			}
		}
	}
	for _, p := range numbers {
		if p.listed < source.Rows() {
			p.add(0)
		}
	}
	return profiles, nil
}

func profileNumbers(columns []*ColumnProfile, chunk *dataset.Chunk) {
	if s := chunk.Sparse; s != nil {
		for e, column := range s.Columns {
			columns[column].add(float64(s.Values[e]))
		}
		return
	}
	cells := make([]float64, len(columns))
	for row := range chunk.Rows {
		chunk.Numbers(cells, row)
		for j, v := range cells {
			columns[j].add(v)
		}
	}
}

func (p *ColumnProfile) add(v float64) {
	p.listed++
	if math.IsNaN(v) {
		p.Missing++
		return
	}
	p.sum += v
	if v < p.Low {
		p.Low = v
	}
	if v > p.High {
		p.High = v
	}
}
