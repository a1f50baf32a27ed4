package job

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/pam"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// mostMedoidItems keeps a pass of PAM, which measures every pair, to minutes.
const mostMedoidItems = 200_000

func checkMedoids(work *nodev1.Work) error {
	o := work.GetSpec().GetKmeans()
	rules := o.GetSplitAbove() + o.GetMergeBelow() + o.GetMinSize() + o.GetOutlierDistance() + o.GetTolerance() + o.GetTargetSse()
	if rules > 0 || o.GetInit() != "" || len(work.GetDatasets()) > 1 {
		return fault.Invalidf("--update pam takes only -k, --metric, --restarts and --iters; the other starts and rules belong to K-means")
	}
	return nil
}

func planMedoids(p *planner) (*nodev1.Outcome, error) {
	shape, err := planProximities(p, Main)
	if err != nil {
		return nil, err
	}
	if shape.items > mostMedoidItems {
		return nil, fault.TooLargef("PAM measures every pair, and %d items are over its limit of %d; K-means has none", shape.items, mostMedoidItems)
	}
	k := min(int(p.work.GetSpec().GetKmeans().GetK()), shape.items)
	note, blobs, err := runSerial[summaryNote](p, updatePAM, taskPlan{step: updatePAM, datasets: p.work.GetDatasets(), memory: shape.memory + pam.Memory(shape.items, k), extra: shape.extra})
	if err != nil {
		return nil, err
	}
	return note.outcome(blobs, "labels")
}

func fitMedoids(ctx context.Context, t *task, _ none) (summaryNote, error) {
	o := t.spec().GetKmeans()
	p, err := t.proximities(ctx, Main, metricOf(o))
	if err != nil {
		return nil, err
	}
	distinct, source, err := p.distinct(ctx)
	if err != nil {
		return nil, err
	}
	k, n, report := int(o.GetK()), source.Len(), p.table.Report
	if k > n {
		return nil, tooFewItems(k, n, "distinct items", report.Items, report.Columns)
	}
	const restartPairs = 1 << 24
	summary := &concordv1.KmeansSummary{
		Items: int32(report.Items), Features: int32(report.Features), Preparation: p.summary(),
		Restarts: cmp.Or(o.GetRestarts(), int32(max(1, min(10, restartPairs/(n*n))))),
	}
	solver := pam.Solver{Parallel: true}
	solver.Load(source, distinct.Weights)
	var medoids []int32
	for restart := range int(summary.GetRestarts()) {
		if solver.Seed(k, random.New(t.spec().GetSeed(), "start", restart)); len(solver.Medoids()) < k {
			return nil, tooFewItems(k, len(solver.Medoids()), "items that are any distance apart", report.Items, report.Columns)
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
	labels, errors := p.nearestOf(medoids)
	if o.GetValidate() {
		if summary.Validation, err = p.validate(ctx, labels, validationSample, t.spec().GetSeed()); err != nil {
			return nil, err
		}
	}
	order, err := t.writePartition(ctx, p.items, p.table.Kept, labels, errors, summary)
	if err != nil {
		return nil, err
	}
	for _, c := range order[:summary.GetK()] {
		row := medoids[c]
		if p.table.Kept != nil {
			row = p.table.Kept[row]
		}
		summary.Medoids = append(summary.Medoids, row+1)
	}
	return noteOf(&concordv1.Summary{Kind: &concordv1.Summary_Kmeans{Kmeans: summary}})
}

// distinct merges the copies among observations, and returns the distances of those that remain.
func (p *proximities) distinct(ctx context.Context) (prepare.Distinct, distance.Source, error) {
	if p.metric == "" {
		all := matrix.Count(p.Len())
		return prepare.Distinct{Rows: all, Weights: slices.Repeat([]float64{1}, len(all)), Of: slices.Clone(all)}, p.Source, nil
	}
	distinct, err := p.table.Distinct(ctx)
	if err != nil {
		return distinct, nil, err
	}
	return distinct, distance.Select(p.Source, distinct.Rows), nil
}

// nearestOf gives each item the nearest of some centres, and sums the weighted squared distances by centre.
func (p *proximities) nearestOf(centres []int32) (labels []int32, errors []float64) {
	n, scanner := p.Len(), distance.NewScanner(p.Source)
	labels, least := make([]int32, n), slices.Repeat([]float64{math.Inf(1)}, n)
	for c, centre := range centres {
		scanner.Scan(distance.Span{Lo: int(centre), Hi: int(centre) + 1}, distance.Span{Hi: n}, func(_, first int, distances []float64) {
			for j, d := range distances {
				if d < least[first+j] {
					labels[first+j], least[first+j] = int32(c), d
				}
			}
		})
	}
	errors = make([]float64, len(centres))
	for i, d := range least {
		weight := 1.0
		if p.table.Weights != nil {
			weight = p.table.Weights[i]
		}
		errors[labels[i]] += float64(weight * d * d)
	}
	return labels, errors
}
