package cluster

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/num/numbering"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Predict is the job that labels new items with a model.
var Predict = plan.Kind{Check: checkPredict, Plan: planPredict}

// A prediction up to this size, which is that of a Predict call, does not wait for other jobs.
const (
	MaxInteractiveRows  = 100_000
	maxInteractiveBytes = 32 << 20
)

// minForeignItems is the smallest cohort that gets a warning when most of it is novel.
const minForeignItems = 10

func checkPredict(work *nodev1.Work) error {
	if len(work.GetModel()) == 0 {
		return fault.Invalidf("predict needs a model: the model.pb that cluster or stability writes with --out")
	}
	if proto.Size(work.GetSpec().GetPreparation()) > 0 {
		return fault.Invalidf("predict takes no options that choose or prepare columns: the model prepares new data as it did its own")
	}
	return input.CheckPreparation(work)
}

type predictNote struct {
	labelNote
	Numbers  []int32
	Absent   int
	Warnings []string
}

func isInteractive(p *plan.Planner) bool {
	data := p.Work.GetDatasets()[plan.Main]
	return plan.RowCount(data) <= MaxInteractiveRows && plan.StoredSize(data) <= maxInteractiveBytes
}

func planPredict(p *plan.Planner) (*nodev1.Outcome, error) {
	summary := &concordv1.PredictSummary{Items: int32(plan.RowCount(p.Work.GetDatasets()[plan.Main]))}
	inputs := plan.Inputs{plan.OutputModel: p.Work.GetModel()}
	if p.Work.GetSpec().GetPredict().GetCenter() {
		warnings, err := planCentering(p, inputs)
		if err != nil {
			return nil, err
		}
		summary.Warnings = warnings
	}
	tasks := blockTasks(p, stepPredict, plan.None{}, inputs)
	for i := range tasks {
		tasks[i].Interactive = isInteractive(p)
	}
	predicted, err := plan.Run(p, "label", tasks...)
	if err != nil {
		return nil, err
	}
	first := predicted.Notes[0]
	summary.K, summary.Sizes = int32(len(first.Numbers)), make([]int32, slices.Max(first.Numbers))
	summary.Absent, summary.Warnings = int32(first.Absent), append(summary.Warnings, first.Warnings...)
	summary.Unlabelled = summary.GetItems()
	unbatched := 0
	for _, note := range predicted.Notes {
		unbatched += note.Unbatched
		summary.Filled += int32(note.Filled)
		summary.Outliers += int32(note.Outliers)
		for cluster, size := range note.Sizes {
			summary.Sizes[note.Numbers[cluster]-1] += int32(size)
			summary.Unlabelled -= int32(size)
		}
	}
	if unbatched > 0 {
		summary.Warnings = append(summary.Warnings, "the model does not know the batch of "+fault.Counted(unbatched, "item")+
			"; each was corrected as the known batch that it lies nearest to, so what is peculiar to a new batch remains")
	}
	if novel, items := summary.GetOutliers(), summary.GetItems(); items >= minForeignItems && 2*novel > items {
		summary.Warnings = append(summary.Warnings, fmt.Sprintf("%d of the %d items are unlike those that the model was fitted on, so their clusters say little: "+
			"check that the values are on the same scale, such as counts or logs; --center is for a cohort from another platform", novel, items))
	}
	return plan.Outcome(&concordv1.Summary{Kind: &concordv1.Summary_Predict{Predict: summary}}, predicted.Blobs, plan.OutputLabels), nil
}

var stepPredict = plan.NewStep("predict", predictBlock)

func predictBlock(ctx context.Context, t *plan.Task, _ plan.None) (note predictNote, err error) {
	l, err := ensemble.NewLabeller(ctx, t)
	if err != nil {
		return note, err
	}
	m := l.Adapted
	note.Numbers, note.Absent, note.Warnings = m.Numbers, len(m.Absent), absenceWarnings(m, "the model")
	note.labelNote, err = labelChunks(ctx, l, func(chunk ensemble.MatchedChunk, labels model.Labels) error {
		return t.WriteLabels(ctx, plan.OutputLabels, &concordv1.Labels{
			Ids: chunk.IDs, Clusters: numbering.Apply(m.Numbers, labels.Clusters), Confidences: labels.Confidences, Novelties: labels.Novelties,
		})
	})
	return note, err
}
