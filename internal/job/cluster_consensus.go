package job

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// The step that combines a cluster job's runs, and the blob that it leaves.
const (
	stepConsensus = "consensus"
	blobFit       = "fit"
)

type consensusArguments struct {
	choose.Options
	K int // 0 chooses it
}

type consensusNote struct {
	K     int
	Exact bool // the method saw every fitted point for itself
	Tree  bool // the fit has a tree of the fitted points
	// Blind says that the runs tell fewer than K groups apart.
	Blind  bool
	Choice choose.Choice
	Levels []choose.Level
	// Found has the summary's fields that tell how the consensus was chosen.
	Found *concordv1.ClusterSummary
}

// labelledPoints returns the inputs blobPoints and blobPartitions.
func (t *task) labelledPoints(ctx context.Context) (*prepare.Points, trainedRuns, error) {
	points, err := t.points(ctx)
	if err != nil {
		return nil, trainedRuns{}, err
	}
	runs, err := t.trainedRuns(ctx, points.Weights)
	return points, runs, err
}

func (t *task) problem(points matrix.Dense[float32], runs trainedRuns, k int) consensus.Problem {
	return consensus.Problem{Ensemble: runs.counted, Points: points, K: k, MinSize: float64(t.spec().GetCluster().GetMinSize()), Seed: t.spec().GetSeed()}
}

// decide combines the task's runs.
func (t *task) decide(ctx context.Context, a consensusArguments, points matrix.Dense[float32], runs trainedRuns) (*choose.Verdict, consensusNote, error) {
	parts, err := t.parts(ctx)
	if err != nil {
		return nil, consensusNote{}, err
	}
	v, err := choose.Decide(ctx, t.problem(points, runs, a.K), runs.complete, a.Options, parts)
	if err != nil {
		return nil, consensusNote{}, err
	}
	const countsListed = 5
	found := &concordv1.ClusterSummary{Method: v.Method, Agreement: v.Agreement}
	if v.Structure != nil {
		found.Structure, found.PValue = v.Structure.Grade, &v.Structure.PValue
	}
	for _, c := range v.Candidates {
		found.Candidates = append(found.Candidates, &concordv1.MethodCandidate{Method: c.Method, BaseK: &concordv1.Range{Low: int32(c.Low), High: int32(c.High)}, Score: finite(c.Score)})
	}
	for _, c := range v.Counts[:min(countsListed, len(v.Counts))] {
		found.KCandidates = append(found.KCandidates, &concordv1.CountCandidate{K: int32(c.K), Score: c.Score})
	}
	blind := slices.Max(runs.complete.Clusters) < v.Votes.K && runs.complete.Group(points.Rows).Items() < v.Votes.K
	return v, consensusNote{K: v.Votes.K, Blind: blind, Choice: v.Choice, Levels: v.Levels, Exact: v.Groups.Exact, Tree: v.Groups.Exact && v.Tree != nil, Found: found}, nil
}

func buildConsensus(ctx context.Context, t *task, a consensusArguments) (consensusNote, error) {
	points, runs, err := t.labelledPoints(ctx)
	if err != nil {
		return consensusNote{}, err
	}
	verdict, note, err := t.decide(ctx, a, points.Dense, runs)
	if err != nil {
		return note, err
	}
	return note, t.writeFit(ctx, points, verdict, runs)
}

// writeFit writes the consensus of the points, and its part of the model.
func (t *task) writeFit(ctx context.Context, points *prepare.Points, result *choose.Verdict, runs trainedRuns) error {
	var voters []int32
	for _, run := range result.Runs {
		voters = append(voters, int32(run))
	}
	remoteness := runs.remoteness(voters...)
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
	fit := &nodev1.Fit{
		Clusters: packed.Bytes(result.Labels), Confidences: packed.Bytes(result.Confidences), Novelties: packed.Bytes(novelties),
		Keys: packed.Bytes(points.Keys), Leaves: packed.Bytes(result.Groups.Of), Merges: packed.Bytes(merges), Heights: packed.Bytes(heights),
		Voters: voters,
	}
	if finer := result.Finer; finer != nil {
		fit.Finest, fit.FinestVotes, fit.FinestWithin = packed.Bytes(result.Finest), wire.EncodeVotes(finer.Votes), finer.Within
	}
	if err := t.write(ctx, blobFit, fit); err != nil {
		return err
	}
	part := &nodev1.Model{Format: wire.ModelFormat, Recipe: &nodev1.Recipe{}, Votes: wire.EncodeVotes(result.Votes), Fence: fence, Voters: voters}
	if err := t.read(ctx, t.input(blobRecipe)[0], part.GetRecipe()); err != nil {
		return err
	}
	return t.writeModelPart(ctx, outputModel, part)
}
