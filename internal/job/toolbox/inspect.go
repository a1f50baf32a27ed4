package toolbox

import (
	"context"
	"math"

	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Inspect is the job that tells how data would be read and prepared.
var Inspect = plan.Kind{Check: input.CheckPreparation, Plan: planInspect}

func planInspect(p *plan.Planner) (*nodev1.Outcome, error) {
	stored := p.Work.GetDatasets()[plan.Main]
	summary, _, err := plan.RunOne(p, "inspect", stepInspect.Call(plan.None{}, plan.Needs{
		Datasets: p.Work.GetDatasets(),
		Memory:   input.PrepareMemory(stored, 0),
		Extra:    p.FitMemory(stored, int64(min(plan.RowCount(stored), prepare.RecipeRows)), false),
	}))
	if err != nil {
		return nil, err
	}
	return plan.Outcome(&concordv1.Summary{Kind: &concordv1.Summary_Inspect{Inspect: summary}}, nil), nil
}

var stepInspect = plan.NewStep("inspect", inspect)

func inspect(ctx context.Context, t *plan.Task, _ plan.None) (*concordv1.InspectSummary, error) {
	const idsShown, columnsShown = 3, 50
	source, err := t.Source(ctx, plan.Main)
	if err != nil {
		return nil, err
	}
	in, err := prepare.Inspect(ctx, source, input.Preparation(t), t.Spec().GetSeed())
	if err != nil {
		return nil, err
	}
	first, err := source.Chunk(ctx, 0)
	if err != nil {
		return nil, err
	}
	summary := &concordv1.InspectSummary{
		Items: int32(in.Items), Features: int32(in.Features), Missing: int32(min(in.Gaps, math.MaxInt32)), Sum: plan.Finite(in.Sum),
		Input: in.Holds, Distinct: int32(in.Distinct), Dimensions: int32(in.Dimensions),
		IdName: plan.Shortened(source.Schema.IDName), Preparation: wire.EncodeReport(in.Report),
	}
	for _, id := range first.IDs[:min(len(first.IDs), idsShown)] {
		summary.FirstIds = append(summary.FirstIds, plan.Shortened(id))
	}
	shown := map[bool]int{}
	for _, profile := range in.Profiles {
		isFeature := profile.Role == prepare.Feature
		if shown[isFeature]++; shown[isFeature] > columnsShown {
			summary.MoreColumns++
		} else {
			summary.Columns = append(summary.Columns, inspectedColumn(profile))
		}
	}
	return summary, nil
}

func inspectedColumn(p prepare.ColumnProfile) *concordv1.InspectedColumn {
	column := &concordv1.InspectedColumn{
		Number: int32(p.Number), Name: plan.Shortened(p.Name), Role: string(p.Role), Reason: p.Reason,
		Missing: int32(p.Missing), Example: plan.Shortened(p.Example),
	}
	if p.Low <= p.High {
		column.Low, column.High = new(plan.Finite(p.Low)), new(plan.Finite(p.High))
	}
	return column
}
