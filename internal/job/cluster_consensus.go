package job

import (
	"context"

	"github.com/concord/concord/internal/consensus"
	"github.com/concord/concord/internal/model"
	"github.com/concord/concord/internal/packed"
	"github.com/concord/concord/internal/prepare"
	"github.com/concord/concord/internal/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// The step that combines a cluster job's runs, and the blob that it leaves.
const (
	stepConsensus = "consensus"
	blobFit       = "fit"
)

type consensusArguments struct {
	Method string
	K      int
	Leaves int // the most groups that the method starts from
}

type consensusNote struct {
	K     int
	Exact bool // the method saw every fitted point for itself
	Tree  bool // the fit has a tree of the fitted points
}

func buildConsensus(ctx context.Context, t *task, a consensusArguments) (consensusNote, error) {
	points, err := t.points(ctx)
	if err != nil {
		return consensusNote{}, err
	}
	runs, err := t.trainedRuns(ctx, points.Weights)
	if err != nil {
		return consensusNote{}, err
	}
	method, err := consensus.MethodNamed(a.Method)
	if err != nil {
		return consensusNote{}, err
	}
	problem := consensus.Problem{Ensemble: runs.counted, Points: points.Dense, K: a.K, MinSize: float64(t.spec().GetCluster().GetMinSize()), Seed: t.spec().GetSeed()}
	result, err := consensus.Combine(ctx, problem, method, a.Leaves, runs.complete)
	if err != nil {
		return consensusNote{}, err
	}
	note := consensusNote{K: a.K, Exact: result.Groups.Exact, Tree: result.Groups.Exact && result.Tree != nil}
	return note, t.writeFit(ctx, points, result, runs.remoteness)
}

// writeFit writes the consensus of the points, and its part of the model.
func (t *task) writeFit(ctx context.Context, points *prepare.Points, result *consensus.Result, remoteness []float32) error {
	fence := model.Fence(remoteness)
	novelties := make([]float32, len(remoteness))
	for i, r := range remoteness {
		novelties[i] = r / fence
	}
	var merges []int32
	var heights []float64
	for _, edge := range consensus.Edges(result.Tree) {
		merges, heights = append(merges, int32(edge.A), int32(edge.B)), append(heights, edge.Height)
	}
	if err := t.write(ctx, blobFit, &nodev1.Fit{
		Clusters: packed.Bytes(result.Labels), Confidences: packed.Bytes(result.Confidences), Novelties: packed.Bytes(novelties),
		Keys: packed.Bytes(points.Keys), Leaves: packed.Bytes(result.Groups.Of), Merges: packed.Bytes(merges), Heights: packed.Bytes(heights),
	}); err != nil {
		return err
	}
	part := &nodev1.Model{Format: wire.ModelFormat, Recipe: &nodev1.Recipe{}, Votes: wire.EncodeVotes(result.Votes), Fence: fence}
	if err := t.read(ctx, t.input(blobRecipe)[0], part.GetRecipe()); err != nil {
		return err
	}
	return t.writeModelPart(ctx, outputModel, part)
}
