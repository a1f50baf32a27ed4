package job

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/parallel"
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

// succeedModel combines the new runs with the newest of the old ones, and matches the clusters to the old model's.
func succeedModel(ctx context.Context, t *task, a succeedArguments) (_ none, err error) {
	points, err := t.points(ctx)
	if err != nil {
		return none{}, err
	}
	fresh, err := t.trainedRuns(ctx, points.Weights)
	if err != nil {
		return none{}, err
	}
	kept, err := t.keptRuns(ctx, int(t.spec().GetCluster().GetRuns())-a.Renewal.NewRuns)
	if err != nil {
		return none{}, err
	}
	ensemble, err := joinRuns(ctx, kept, points.Dense, fresh.complete)
	if err != nil {
		return none{}, err
	}
	var trail trail
	if err := t.readValue(ctx, t.input(blobTrail)[0], &trail); err != nil {
		return none{}, err
	}
	var parts choose.Parts // shared by the cuts
	found, err := online.Refit{
		Lineage: a.Lineage, Renewal: a.Renewal, PointOf: trail.Points,
		Comparison: online.Comparison{Old: trail.Old, Novel: trail.Novel, Moved: a.Moved, Items: a.Items, Span: a.Span},
		Problem:    consensus.Problem{Ensemble: ensemble, Points: points.Dense, K: int(t.spec().GetCluster().GetK()), Seed: t.spec().GetSeed()},
		Cut: func(p consensus.Problem) (*choose.Verdict, error) {
			options := a.Options
			if p.K == 0 {
				options.Nulls = choose.UsualNulls
			}
			return choose.Decide(ctx, p, ensemble, options, &parts)
		},
	}.Settle()
	if err != nil {
		return none{}, err
	}
	var voters, freshVoters []int32
	for _, run := range found.Runs {
		if voters = append(voters, int32(run)); run >= len(kept) {
			freshVoters = append(freshVoters, int32(run-len(kept)))
		}
	}
	remoteness := fresh.remoteness(freshVoters...)
	fence := model.Fence(remoteness)
	for _, point := range trail.Points {
		if point >= 0 && remoteness[point] > fence {
			found.Outliers++
		}
	}
	if err := t.writeNextModel(ctx, kept, &nodev1.Model{Votes: wire.EncodeVotes(found.Votes), Fence: fence, Voters: voters}); err != nil {
		return none{}, err
	}
	var preparation *concordv1.PreparationSummary
	if a.NewRecipe {
		preparation = a.Prepared.summary()
	}
	return none{}, t.writeVersion(ctx, found.Succession, a.Renewal.NewRuns, preparation)
}

// keptRuns returns the last n runs of the old model.
func (t *task) keptRuns(ctx context.Context, n int) ([]model.Run, error) {
	if n == 0 {
		return nil, nil
	}
	previous, err := t.previousModel(ctx)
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
func (t *task) writeNextModel(ctx context.Context, kept []model.Run, first *nodev1.Model) error {
	first.Format, first.Recipe = wire.ModelFormat, &nodev1.Recipe{}
	if err := t.read(ctx, t.input(blobRecipe)[0], first.GetRecipe()); err != nil {
		return err
	}
	for _, run := range kept {
		first.Runs = append(first.Runs, wire.EncodeRun(run))
	}
	file, err := proto.MarshalOptions{Deterministic: true}.Marshal(first)
	if err == nil {
		file, err = wire.ReadBlob(t.blobs.Get).AppendFile(ctx, file, t.input(outputModel))
	}
	if err != nil {
		return err
	}
	return t.writeBytes(ctx, RefitModel, file)
}

func (t *task) writeVersion(ctx context.Context, s online.Succession, newRuns int, preparation *concordv1.PreparationSummary) error {
	stored, err := wire.EncodeVersion(s)
	if err != nil {
		return err
	}
	stored.Version.NewRuns, stored.Version.Preparation = int32(newRuns), preparation
	return t.write(ctx, RefitResult, &nodev1.FinishRefit{Version: stored})
}
