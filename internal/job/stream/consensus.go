package stream

import (
	"context"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/job/cluster"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/method/online"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

type succeedArguments struct {
	foldNote
	Lineage     *online.Lineage
	Options     choose.Options
	Items, Span int64
}

var stepSucceed = plan.NewStep("succeed", succeedModel)

// succeedModel combines the new runs with the newest of the old ones, and matches the clusters to the old model's.
func succeedModel(ctx context.Context, t *plan.Task, a succeedArguments) (_ plan.None, err error) {
	points, err := input.ReadPoints(ctx, t, input.BlobPoints)
	if err != nil {
		return plan.None{}, err
	}
	fresh, err := cluster.ReadRuns(ctx, t, points.Weights)
	if err != nil {
		return plan.None{}, err
	}
	kept, err := keptRuns(ctx, t, int(t.Spec().GetCluster().GetRuns())-a.Renewal.NewRuns)
	if err != nil {
		return plan.None{}, err
	}
	ensemble, err := joinRuns(ctx, kept, points.Dense, fresh.Complete)
	if err != nil {
		return plan.None{}, err
	}
	var trail trail
	if err := t.Read(ctx, t.Input(blobTrail)[0], &trail); err != nil {
		return plan.None{}, err
	}
	var parts choose.Parts // shared by the cuts
	found, err := online.Refit{
		Lineage: a.Lineage, Renewal: a.Renewal, PointOf: trail.Points,
		Comparison: online.Comparison{Old: trail.Old, Novel: trail.Novel, Moved: a.Moved, Items: a.Items, Span: a.Span},
		Problem:    consensus.Problem{Ensemble: ensemble, Points: points.Dense, K: int(t.Spec().GetCluster().GetK()), Seed: t.Spec().GetSeed()},
		Cut: func(p consensus.Problem) (*choose.Verdict, error) {
			options := a.Options
			if p.K == 0 {
				options.Nulls = choose.UsualNulls
			}
			return choose.Decide(ctx, p, ensemble, options, &parts)
		},
	}.Settle()
	if err != nil {
		return plan.None{}, err
	}
	var voters, freshVoters []int32
	for _, run := range found.Runs {
		if voters = append(voters, int32(run)); run >= len(kept) {
			freshVoters = append(freshVoters, int32(run-len(kept)))
		}
	}
	remoteness := fresh.Remoteness(freshVoters...)
	calibration, _ := model.Calibrate(remoteness)
	for _, point := range trail.Points {
		if point >= 0 && remoteness[point] > calibration.Fence {
			found.Outliers++
		}
	}
	if err := writeNextModel(ctx, t, kept, wire.EncodeHead(found.Votes, calibration, voters)); err != nil {
		return plan.None{}, err
	}
	var preparation *concordv1.PreparationSummary
	if a.NewRecipe {
		preparation = a.Prepared.Summary()
	}
	return plan.None{}, writeVersion(ctx, t, found.Succession, a.Renewal.NewRuns, preparation)
}

// keptRuns returns the last n runs of the old model.
func keptRuns(ctx context.Context, t *plan.Task, n int) ([]model.Run, error) {
	if n == 0 {
		return nil, nil
	}
	previous, err := previousModel(ctx, t)
	if err != nil {
		return nil, err
	}
	return previous.AllRuns[len(previous.AllRuns)-n:], nil
}

// joinRuns returns the labels that the kept runs give the points, and then the fresh ones.
func joinRuns(ctx context.Context, kept []model.Run, points matrix.Dense[float32], fresh *consensus.Ensemble) (*consensus.Ensemble, error) {
	if len(kept) == 0 {
		return fresh, nil
	}
	e := &consensus.Ensemble{Labels: matrix.New[uint16](points.Rows, len(kept)+fresh.Runs()), Weights: fresh.Weights}
	for _, run := range kept {
		e.Clusters = append(e.Clusters, run.Centroids.Rows)
	}
	e.Clusters = append(e.Clusters, fresh.Clusters...)
	old := model.Model{Runs: kept}
	return e, parallel.Spans(ctx, points.Rows, labelSpan/4, func(lo, hi int) {
		labels := old.BaseLabels(points.Span(lo, hi), matrix.Count(hi-lo))
		for i := range labels.Rows {
			row := e.Labels.Row(lo + i)
			copy(row[copy(row, labels.Row(i)):], fresh.Labels.Row(lo+i))
		}
	})
}

// writeNextModel completes a model and writes its file, in which the new runs follow the kept ones.
func writeNextModel(ctx context.Context, t *plan.Task, kept []model.Run, first *nodev1.Model) error {
	if err := t.Read(ctx, t.Input(plan.BlobRecipe)[0], first.GetRecipe()); err != nil {
		return err
	}
	for _, run := range kept {
		first.Runs = append(first.Runs, wire.EncodeRun(run))
	}
	file, err := plan.Encode(first)
	if err == nil {
		file, err = wire.ReadBlob(t.Blobs.Get).AppendFile(ctx, file, t.Input(plan.OutputModel))
	}
	if err != nil {
		return err
	}
	return t.WriteBytes(ctx, OutputModel, file)
}

func writeVersion(ctx context.Context, t *plan.Task, s online.Succession, newRuns int, preparation *concordv1.PreparationSummary) error {
	stored, err := wire.EncodeVersion(s)
	if err != nil {
		return err
	}
	stored.Version.NewRuns, stored.Version.Preparation = int32(newRuns), preparation
	return t.Write(ctx, OutputResult, &nodev1.FinishRefit{Version: stored})
}
