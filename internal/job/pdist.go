package job

import (
	"context"
	"fmt"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/num/distance"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const stepPdist = "pdist"

func pdistKind() kind {
	return kind{check: checkPdist, plan: planPdist, derive: derivePdist, steps: map[string]step{stepHolds: holdsStep(), stepPdist: stepOf(runPdist)}}
}

func checkPdist(work *nodev1.Work) error {
	if err := metricOf(work.GetSpec().GetPdist()).Check(); err != nil {
		return err
	}
	return checkPreparation(work)
}

func planPdist(p *planner) (*nodev1.Outcome, error) {
	shape, err := planProximities(p, Main)
	if err != nil {
		return nil, err
	}
	shape = shape.under(metricOf(p.work.GetSpec().GetPdist()), p.work, Main)
	if err := checkListable(shape.items); err != nil {
		return nil, err
	}
	// Every read opens the data and measures it again, so only small data is kept in place of its distances.
	const mostCells, mostFeatures = 1 << 23, 512
	derived := shape.features > 0 && shape.features <= mostFeatures && shape.items*shape.features <= mostCells
	summary, blobs, err := runSerial[*concordv1.PdistSummary](p, "distances", taskPlan{step: stepPdist, datasets: p.work.GetDatasets(), arguments: derived, memory: shape.memory, extra: shape.extra})
	if err != nil {
		return nil, err
	}
	result := outcome(&concordv1.Summary{Kind: &concordv1.Summary_Pdist{Pdist: summary}}, blobs, outputDistances)
	if derived {
		l := listing{items: int(summary.GetItems()), square: p.work.GetSpec().GetPdist().GetSquare()}
		result.Outputs = []*nodev1.Output{l.derivedOutput(blobs[outputDistances], p.work.GetSpec(), p.work.GetDatasets(), shape.memory+shape.extra)}
	}
	return result, nil
}

// runPdist stores the distances, unless they are to be derived.
func runPdist(ctx context.Context, t *task, derived bool) (*concordv1.PdistSummary, error) {
	p, err := t.pairs(ctx, Main, metricOf(t.spec().GetPdist()))
	if err != nil {
		return nil, err
	}
	if t.spec().GetPdist().GetSquare() {
		err = t.nameSquare(ctx, p)
	}
	if err == nil && !derived {
		err = p.listing(t).each(ctx, 0, func(chunk *concordv1.ResultChunk) error { return t.write(ctx, outputDistances, chunk) })
	}
	return &concordv1.PdistSummary{Items: int32(p.Len()), Features: int32(p.table.Cols), Metric: p.metric, Preparation: p.summary()}, err
}

func derivePdist(ctx context.Context, t *task) (listing, error) {
	p, err := t.pairs(ctx, Main, metricOf(t.spec().GetPdist()))
	if err != nil {
		return listing{}, err
	}
	return p.listing(t), nil
}

func (p *proximities) listing(t *task) listing {
	return listing{p.Len(), t.spec().GetPdist().GetSquare(), func() distanceRows { return distance.NewScanner(p.Source) }}
}

// pairs is proximities for a job that needs at least two items.
func (t *task) pairs(ctx context.Context, role string, metric distance.Metric) (*proximities, error) {
	p, err := t.proximities(ctx, role, metric)
	if err != nil {
		return nil, err
	}
	if p.Len() < 2 {
		return nil, fault.Invalidf("at least 2 items are needed, but %s; if the columns are the items, add --transpose, and if the values are distances, --input distances",
			prepare.Shape(p.Len(), p.table.Report.Columns))
	}
	if n, condensed := p.looksCondensed(); condensed && t.preparation().Input == "" {
		p.table.Report.Warnings = append(p.table.Report.Warnings, fmt.Sprintf(
			"the %d values were taken as items; if they are the distances between %d items, as pdist prints them, add --input distances", p.Len(), n))
	}
	return p, nil
}

// looksCondensed reports whether the observations could be the distances of five or more items.
func (p *proximities) looksCondensed() (items int, ok bool) {
	items, exact := distance.Items(p.Len())
	lone := p.metric != "" && p.table.Report.Columns == 1 && p.items.ids == nil
	return items, exact && items >= 5 && lone && !slices.ContainsFunc(p.table.Stream().Dense().Data, func(v float64) bool { return v < 0 })
}
