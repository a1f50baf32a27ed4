package toolbox

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/num/distance"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Pdist is the job that measures the distance between every two items.
var Pdist = plan.Kind{Check: checkPdist, Plan: planPdist, Derive: derivePdist}

func checkPdist(work *nodev1.Work) error {
	return cmp.Or(input.MetricOf(work.GetSpec().GetPdist()).Check(), input.CheckPreparation(work))
}

func planPdist(p *plan.Planner) (*nodev1.Outcome, error) {
	shape, err := input.PlanProximities(p, plan.Main)
	if err != nil {
		return nil, err
	}
	shape = shape.Under(input.MetricOf(p.Work.GetSpec().GetPdist()), p.Work, plan.Main)
	if err := plan.CheckListable(shape.Items); err != nil {
		return nil, err
	}
	// Every read opens the data and measures it again, so only small data is kept in place of its distances.
	const maxCells, maxFeatures = 1 << 23, 512
	derived := shape.Features > 0 && shape.Features <= maxFeatures && shape.Items*shape.Features <= maxCells
	summary, blobs, err := plan.RunOne(p, "distances", stepPdist.Call(derived, plan.Needs{Datasets: p.Work.GetDatasets(), Memory: shape.Memory, Extra: shape.Extra}))
	if err != nil {
		return nil, err
	}
	result := plan.Outcome(&concordv1.Summary{Kind: &concordv1.Summary_Pdist{Pdist: summary}}, blobs, plan.OutputDistances)
	if derived {
		l := plan.Listing{Items: int(summary.GetItems()), Square: p.Work.GetSpec().GetPdist().GetSquare()}
		result.Outputs = []*nodev1.Output{l.DerivedOutput(blobs[plan.OutputDistances], p.Work.GetSpec(), p.Work.GetDatasets(), shape.Memory+shape.Extra)}
	}
	return result, nil
}

var stepPdist = plan.NewStep("pdist", runPdist)

// runPdist stores the distances, unless they are to be derived.
func runPdist(ctx context.Context, t *plan.Task, derived bool) (*concordv1.PdistSummary, error) {
	p, err := loadPairs(ctx, t, plan.Main, input.MetricOf(t.Spec().GetPdist()))
	if err != nil {
		return nil, err
	}
	if t.Spec().GetPdist().GetSquare() {
		err = nameSquare(ctx, t, p)
	}
	if err == nil && !derived {
		err = listingOf(p, t).Each(ctx, 0, func(chunk *concordv1.ResultChunk) error { return t.Write(ctx, plan.OutputDistances, chunk) })
	}
	return &concordv1.PdistSummary{Items: int32(p.Len()), Features: int32(p.Table.Cols), Metric: p.Metric, Preparation: p.Summary()}, err
}

func derivePdist(ctx context.Context, t *plan.Task) (plan.Listing, error) {
	p, err := loadPairs(ctx, t, plan.Main, input.MetricOf(t.Spec().GetPdist()))
	if err != nil {
		return plan.Listing{}, err
	}
	return listingOf(p, t), nil
}

func listingOf(p *input.Proximities, t *plan.Task) plan.Listing {
	return plan.Listing{Items: p.Len(), Square: t.Spec().GetPdist().GetSquare(), Rows: func() plan.DistanceRows { return distance.NewScanner(p.Source) }}
}

// loadPairs is LoadProximities for a job that needs at least two items.
func loadPairs(ctx context.Context, t *plan.Task, role string, metric distance.Metric) (*input.Proximities, error) {
	p, err := input.LoadProximities(ctx, t, role, metric)
	if err != nil {
		return nil, err
	}
	if p.Len() < 2 {
		return nil, fault.Invalidf("at least 2 items are needed, but %s; if the columns are the items, add --transpose, and if the values are distances, --input distances",
			prepare.Shape(p.Len(), p.Table.Report.Columns))
	}
	if n, condensed := looksCondensed(p); condensed && input.Preparation(t).Input == "" {
		p.Table.Report.Warnings = append(p.Table.Report.Warnings, fmt.Sprintf(
			"the %d values were taken as items; if they are the distances between %d items, as pdist prints them, add --input distances", p.Len(), n))
	}
	return p, nil
}

// looksCondensed reports whether the observations could be the distances of five or more items.
func looksCondensed(p *input.Proximities) (items int, ok bool) {
	items, exact := distance.Items(p.Len())
	lone := p.Metric != "" && p.Table.Report.Columns == 1 && p.Items.IDs == nil
	return items, exact && items >= 5 && lone && !slices.ContainsFunc(p.Table.Stream().Dense().Data, func(v float64) bool { return v < 0 })
}

// nameSquare begins the distances with the ids of p's items.
func nameSquare(ctx context.Context, t *plan.Task, p *input.Proximities) error {
	ids := p.IDs()
	return t.WriteIDs(ctx, plan.OutputDistances, ids, int64(len(ids)), int64(len(ids)))
}
