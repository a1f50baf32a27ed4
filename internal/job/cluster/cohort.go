package cluster

import (
	"context"
	"fmt"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/num/matrix"
)

// The mean of fewer than minCohort items is mostly those items' own; that of fewer than smallCohort is rough.
const minCohort, smallCohort = 10, 30

// planCentering adds the mean of the main dataset to the inputs, which hold a model. It returns any warnings.
func planCentering(p *plan.Planner, inputs plan.Inputs) ([]string, error) {
	measured, err := plan.Run(p, "prepare", stepCohort.Call(plan.None{}, plan.Needs{
		Datasets: p.MainData(), Inputs: inputs, Memory: 32<<20 + 4*plan.TotalSize(inputs[plan.OutputModel]), Interactive: isInteractive(p),
	}))
	if err != nil {
		return nil, err
	}
	inputs.Add(measured.Blobs)
	switch rows := measured.Notes[0]; {
	case rows < minCohort:
		return nil, fault.Invalidf("--center needs at least %d usable items, and the data has %d: centring so few takes away what tells their clusters", minCohort, rows)
	case rows < smallCohort:
		return []string{fmt.Sprintf("the data was centred on the mean of only %d items, which is right only if they mix the clusters as the model's own did", rows)}, nil
	}
	return nil, nil
}

var stepCohort = plan.NewStep("cohort", measureCohort)

// measureCohort returns the number of usable rows.
func measureCohort(ctx context.Context, t *plan.Task, _ plan.None) (int, error) {
	source, err := t.Source(ctx, plan.Main)
	if err != nil {
		return 0, err
	}
	m, err := ensemble.ReadAdapted(ctx, t, source.Schema)
	if err != nil {
		return 0, err
	}
	cohort, err := m.Recipe.MeasureCohort(ctx, source)
	if err != nil {
		return 0, err
	}
	return cohort.Rows, t.Write(ctx, ensemble.BlobCohort, cohort)
}

// absenceWarnings names the features that a model, which is called whose, had to do without.
func absenceWarnings(m *ensemble.Adapted, whose string) []string {
	if len(m.Absent) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the data lacks %d of the %d features that %s uses, and was labelled by the others: it lacks %s",
		len(m.Absent), m.Used, whose, prepare.Listed(m.Absent))}
}

// profileOf returns the points' mean, and each cluster's share of them.
func profileOf(points *prepare.Points, labels []int32, k int) (mean, shares []float32) {
	sums, total := make([]float64, points.Cols), matrix.Sum(points.Weights)
	shares = make([]float32, k)
	for i, weight := range points.Weights {
		shares[labels[i]]++
		for j, v := range points.Row(i) {
			sums[j] += float64(weight * float64(v))
		}
	}
	for _, sum := range sums {
		mean = append(mean, float32(sum/total))
	}
	for cluster := range shares {
		shares[cluster] /= float32(points.Rows)
	}
	return mean, shares
}
