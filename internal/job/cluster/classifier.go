package cluster

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// classifierRuns is enough for a steady vote, and for each point to be left out of several draws.
const classifierRuns = 32

// PlanClassifier makes a model of k clusters that another kind of job has found. Its blobs hold their labels, and may hold
// prepared points. The model's runs are those of a cluster job, and their base clusters vote for the given labels.
func PlanClassifier(p *plan.Planner, k int, metric string, prepared input.Prepared, blobs plan.Inputs) (parts []*nodev1.Blob, err error) {
	inputs := blobs.Only(input.BlobPoints, plan.BlobRecipe)
	if limit := max(exactItems, samplePerCluster*k); inputs[input.BlobPoints] == nil || prepared.Points > limit {
		if prepared, inputs, err = input.PlanPrepare(p, input.PrepareArguments{Limit: limit, Metric: metric, Clusters: k, Arrange: true}); err != nil {
			return nil, err
		}
	}
	high := min(choose.NewBaseRange(prepared.Points, prepared.Width, k).High, max(int(math.Sqrt(float64(prepared.Points))), 4*k))
	arguments := RunsArguments{Count: classifierRuns, BaseK: choose.Range{Low: max(high/2, min(k, high)), High: high}, Population: prepared.Population()}
	trained, err := plan.Run(p, "model", RunTasks(prepared, inputs, arguments)...)
	if err != nil {
		return nil, err
	}
	inputs[BlobPartitions], inputs[plan.OutputLabels] = trained.Blobs[BlobPartitions], blobs[plan.OutputLabels]
	voted, err := plan.Run(p, "model", stepClassifier.Call(k, plan.Needs{
		Datasets: p.MainData(), Inputs: inputs,
		Memory: 32<<20 + 2*plan.TotalSize(inputs[input.BlobPoints]) + 5*plan.TotalSize(inputs[BlobPartitions]) + 16*int64(prepared.Items),
	}))
	return slices.Concat(trained.Blobs[plan.OutputModel], voted.Blobs[plan.OutputModel]), err
}

var stepClassifier = plan.NewStep("classifier", voteForLabels)

// voteForLabels completes the model.
func voteForLabels(ctx context.Context, t *plan.Task, k int) (plan.None, error) {
	points, runs, err := labelledPoints(ctx, t)
	if err != nil {
		return plan.None{}, err
	}
	l, err := ensemble.NewMatcher(ctx, t, points.Keys)
	if err != nil {
		return plan.None{}, err
	}
	numbers, _, err := ensemble.ReadLabels(ctx, t, plan.OutputLabels, l.Source.Rows())
	if err != nil {
		return plan.None{}, err
	}
	labels := slices.Repeat([]int32{consensus.Aside}, points.Rows)
	err = l.EachMatched(ctx, func(chunk ensemble.MatchedChunk, firstRow int) error {
		for row, point := range chunk.Points {
			if number := numbers[firstRow+row]; point >= 0 && number > 0 {
				labels[point] = number - 1
			}
		}
		return nil
	})
	if err != nil {
		return plan.None{}, err
	}
	p := problem(t, points.Dense, runs, k)
	p.Settle(labels)
	verdict := &choose.Verdict{Result: p.Conclude(consensus.Partition{Labels: labels}, consensus.Groups{})}
	if err := writeFit(ctx, t, points, verdict, runs); err != nil {
		return plan.None{}, err
	}
	return plan.None{}, ensemble.WriteModelPart(ctx, t, plan.OutputModel, &nodev1.Model{Numbers: matrix.Count(k + 1)[1:]})
}
