package job

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/num/numbering"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const stepPredict = "predict"

func predictKind() kind {
	return kind{check: checkPredict, plan: planPredict, steps: map[string]step{stepPredict: stepOf(predictBlock)}}
}

func checkPredict(work *nodev1.Work) error {
	if len(work.GetModel()) == 0 {
		return fault.Invalidf("predict needs a model: the model.pb that cluster --out writes")
	}
	if proto.Size(work.GetSpec().GetPreparation()) > 0 {
		return fault.Invalidf("predict takes no options that choose or prepare columns: the model prepares new data as it did its own")
	}
	return checkPreparation(work)
}

type predictNote struct {
	labelNote
	Numbers []int32
}

func planPredict(p *planner) (*nodev1.Outcome, error) {
	predicted, err := runRound[predictNote](p, "label", blockTasks(p, stepPredict, inputs{outputModel: p.work.GetModel()})...)
	if err != nil {
		return nil, err
	}
	k := len(predicted.notes[0].Numbers)
	summary := &concordv1.PredictSummary{Items: int32(rowCount(p.work.GetDatasets()[Main])), K: int32(k), Sizes: make([]int32, k)}
	summary.Unlabelled = summary.GetItems()
	for _, note := range predicted.notes {
		summary.Filled += int32(note.Filled)
		summary.Outliers += int32(note.Outliers)
		for cluster, size := range note.Sizes {
			summary.Sizes[note.Numbers[cluster]-1] += int32(size)
			summary.Unlabelled -= int32(size)
		}
	}
	return outcome(&concordv1.Summary{Kind: &concordv1.Summary_Predict{Predict: summary}}, predicted.blobs, outputLabels), nil
}

func predictBlock(ctx context.Context, t *task, _ none) (note predictNote, err error) {
	l, err := t.labeller(ctx)
	if err != nil {
		return note, err
	}
	m, err := l.model()
	if err != nil {
		return note, err
	}
	if note.Numbers = m.Numbers; m.Numbers == nil {
		return note, fault.Invalidf("the model is cut short")
	}
	note.labelNote, err = l.labelChunks(ctx, func(ids []string, labels model.Labels) error {
		return t.writeLabels(ctx, outputLabels, &concordv1.Labels{
			Ids: ids, Clusters: numbering.Apply(m.Numbers, labels.Clusters), Confidences: labels.Confidences, Novelties: labels.Novelties,
		})
	})
	return note, err
}
