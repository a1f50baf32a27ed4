package job

import (
	"context"
	"fmt"
	"math"

	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const stepInspect = "inspect"

func inspectKind() kind {
	return kind{check: checkPreparation, plan: planInspect, steps: map[string]step{stepInspect: stepOf(inspect)}}
}

func planInspect(p *planner) (*nodev1.Outcome, error) {
	stored := p.work.GetDatasets()[Main]
	summary, _, err := runSerial[*concordv1.InspectSummary](p, "inspect", taskPlan{
		step:     stepInspect,
		datasets: p.work.GetDatasets(),
		memory:   prepareMemory(stored, 0),
		extra:    p.fitMemory(stored, int64(min(rowCount(stored), prepare.RecipeRows)), false),
	})
	if err != nil {
		return nil, err
	}
	return outcome(&concordv1.Summary{Kind: &concordv1.Summary_Inspect{Inspect: summary}}, nil), nil
}

func inspect(ctx context.Context, t *task, _ none) (*concordv1.InspectSummary, error) {
	const idsShown, columnsShown = 3, 50
	source, err := t.source(ctx, Main)
	if err != nil {
		return nil, err
	}
	in, err := prepare.Inspect(ctx, source, t.preparation(), t.spec().GetSeed())
	if err != nil {
		return nil, err
	}
	first, err := source.Chunk(ctx, 0)
	if err != nil {
		return nil, err
	}
	summary := &concordv1.InspectSummary{
		Items: int32(in.Items), Features: int32(in.Features), Missing: int32(min(in.Gaps, math.MaxInt32)), Sum: finite(in.Sum),
		Input: in.Holds, Distinct: int32(in.Distinct), Dimensions: int32(in.Dimensions),
		IdName: shortened(source.Schema.IDName), Preparation: wire.EncodeReport(in.Report),
	}
	for _, id := range first.IDs[:min(len(first.IDs), idsShown)] {
		summary.FirstIds = append(summary.FirstIds, shortened(id))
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
		Number: int32(p.Number), Name: shortened(p.Name), Role: string(p.Role), Reason: p.Reason,
		Missing: int32(p.Missing), Example: shortened(p.Example),
	}
	if p.Low <= p.High {
		column.Low, column.High = new(finite(p.Low)), new(finite(p.High))
	}
	return column
}

// shortened cuts a user's text to a length that suits a summary.
func shortened(text string) string { return fmt.Sprintf("%.100s", text) }

// finite returns the nearest number that JSON can hold, and 0 for NaN.
func finite(v float64) float64 {
	if math.IsNaN(v) {
		return 0
	}
	return max(-math.MaxFloat64, min(v, math.MaxFloat64))
}
