package toolbox

import (
	"cmp"
	"context"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/pam"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// maxMedoidItems keeps a pass of PAM, which measures every pair, to minutes.
const maxMedoidItems = 200_000

func checkMedoids(work *nodev1.Work) error {
	o := work.GetSpec().GetKmeans()
	rules := o.GetSplitAbove() + o.GetMergeBelow() + o.GetMinSize() + o.GetOutlierDistance() + o.GetTolerance() + o.GetTargetSse()
	if rules > 0 || o.GetInit() != "" || len(work.GetDatasets()) > 1 {
		return fault.Invalidf("--update pam takes only -k, --metric, --restarts and --iters; the other starts and rules belong to K-means")
	}
	return nil
}

func planMedoids(p *plan.Planner) (*nodev1.Outcome, error) {
	shape, err := input.PlanProximities(p, plan.Main)
	if err != nil {
		return nil, err
	}
	if shape.Items > maxMedoidItems {
		return nil, fault.TooLargef("PAM measures every pair, and %d items are over its limit of %d; K-means has none", shape.Items, maxMedoidItems)
	}
	k := min(int(p.Work.GetSpec().GetKmeans().GetK()), shape.Items)
	note, blobs, err := plan.RunOne(p, updatePAM, stepMedoids.Call(plan.None{}, plan.Needs{
		Datasets: p.Work.GetDatasets(),
		Memory:   shape.Memory + pam.Memory(shape.Items, k),
		Extra:    shape.Extra,
	}))
	if err != nil {
		return nil, err
	}
	return plan.Outcome(note, blobs, "labels"), nil
}

var stepMedoids = plan.NewStep("pam", fitMedoids)

func fitMedoids(ctx context.Context, t *plan.Task, _ plan.None) (*concordv1.Summary, error) {
	o := t.Spec().GetKmeans()
	p, err := input.LoadProximities(ctx, t, plan.Main, input.MetricOf(o))
	if err != nil {
		return nil, err
	}
	distinct, source, err := p.Distinct(ctx)
	if err != nil {
		return nil, err
	}
	k, n, report := int(o.GetK()), source.Len(), p.Table.Report
	if k > n {
		return nil, input.TooFewItems(k, n, "distinct items", report.Items, report.Columns)
	}
	const restartPairs = 1 << 24
	summary := &concordv1.KmeansSummary{
		Items: int32(report.Items), Features: int32(report.Features), Preparation: p.Summary(),
		Restarts: cmp.Or(o.GetRestarts(), int32(max(1, min(10, restartPairs/(n*n))))),
	}
	solver := pam.Solver{Parallel: true}
	solver.Load(source, distinct.Weights)
	var medoids []int32
	for restart := range int(summary.GetRestarts()) {
		if solver.Seed(k, random.New(t.Spec().GetSeed(), "start", restart)); len(solver.Medoids()) < k {
			return nil, input.TooFewItems(k, len(solver.Medoids()), "items that are any distance apart", report.Items, report.Columns)
		}
		passes, stable, err := solver.Refine(ctx, int(cmp.Or(o.GetIters(), defaultSteps)))
		if err != nil {
			return nil, err
		}
		if restart == 0 || solver.Total() < summary.GetTotalDistance() {
			medoids, summary.TotalDistance, summary.Steps, summary.Stopped = solver.Medoids(), new(solver.Total()), int32(passes), kmeans.BySteps
			if stable {
				summary.Stopped = kmeans.Stable
			}
		}
	}
	for c, medoid := range medoids {
		medoids[c] = distinct.Rows[medoid]
	}
	labels, errors := p.NearestOf(medoids)
	if o.GetValidate() {
		if summary.Validation, err = p.Validate(ctx, labels, input.ValidationSample, t.Spec().GetSeed()); err != nil {
			return nil, err
		}
	}
	order, err := writePartition(ctx, t, p.Items, p.Table.Kept, labels, errors, summary)
	if err != nil {
		return nil, err
	}
	for _, c := range order[:summary.GetK()] {
		row := medoids[c]
		if p.Table.Kept != nil {
			row = p.Table.Kept[row]
		}
		summary.Medoids = append(summary.Medoids, row+1)
	}
	return &concordv1.Summary{Kind: &concordv1.Summary_Kmeans{Kmeans: summary}}, nil
}
