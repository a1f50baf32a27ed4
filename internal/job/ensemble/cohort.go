package ensemble

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/matrix"
)

// BlobCohort holds the prepare.Cohort of data that is to be centred on its own.
const BlobCohort = "cohort"

// Adapted is a model that has been made to suit a table.
type Adapted struct {
	wire.StoredModel
	Used   int      // features
	Absent []string // those of them that the table lacks
}

// ReadAdapted returns the task's model, less the features that a table lacks, and centred if the task has a BlobCohort.
func ReadAdapted(ctx context.Context, t *plan.Task, schema *dataset.Schema) (*Adapted, error) {
	whole, err := readModel(ctx, t)
	if err != nil {
		return nil, err
	}
	if whole.Numbers == nil {
		return nil, fault.Invalidf("the model is cut short")
	}
	x, err := whole.Recipe.Restrict(ctx, schema)
	if err != nil {
		return nil, err
	}
	m := &Adapted{*whole, x.Used, x.Absent}
	m.Recipe = x.Recipe
	if len(x.Absent) > 0 {
		if err := m.restrict(x); err != nil {
			return nil, err
		}
	}
	for _, blob := range t.Input(BlobCohort) {
		var cohort prepare.Cohort
		if err := t.Read(ctx, blob, &cohort); err != nil {
			return nil, err
		}
		m.Recipe = m.Recipe.Centered(cohort, m.meanPoint())
	}
	return m, nil
}

// restrict takes the absent features out of the centroids too, so that distances are measured on the others alone.
// Clusters that only the absent features told apart then share the votes.
func (m *Adapted) restrict(x prepare.Restriction) error {
	projected, shrink := x.Basis.Rows > 0, float32(math.Sqrt(x.Share))
	if projected && (x.Sphere || !x.Residuals) { // the distances then count only the axes, which are as many as before
		shrink = 1
	}
	m.Background *= shrink
	m.Span.Fence *= shrink
	m.Span.Median *= shrink
	if m.Mean != nil {
		m.Mean = x.Move(matrix.Dense[float32]{Rows: 1, Cols: len(m.Mean), Data: m.Mean}).Data
	}
	m.AllRuns = slices.Clone(m.AllRuns)
	for i, run := range m.AllRuns {
		ok := run.Features == nil
		if !projected {
			m.AllRuns[i], ok = run.Within(x.Present)
		} else if ok {
			m.AllRuns[i] = run.Moved(x.Move, shrink)
		}
		if !ok {
			return fault.Invalidf("the model was made with --feature-fraction, and its runs cannot do without %s, which the data lacks", prepare.Listed(x.Absent))
		}
	}
	m.Runs, m.Doubtful = m.VotingRuns(), model.Doubtful{}
	return nil
}

// meanPoint returns the mean of the fitted points or, if the model does not hold that, of its centroids.
func (m *Adapted) meanPoint() []float32 {
	if m.Mean != nil {
		return m.Mean
	}
	sums, counts := make([]float32, m.Recipe.Width()), make([]float32, m.Recipe.Width())
	for _, run := range m.AllRuns {
		for cell, v := range run.Centroids.Data {
			j := int32(cell % run.Centroids.Cols)
			if run.Features != nil {
				j = run.Features[j]
			}
			sums[j] += v
			counts[j]++
		}
	}
	for j := range sums {
		sums[j] /= max(1, counts[j])
	}
	return sums
}
