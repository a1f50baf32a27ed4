package cluster

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/ensemble"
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

type consensusArguments struct {
	choose.Options
	K int // 0 chooses it
	// Population is that of the runs if more may be made to vote for the result, and otherwise 0.
	Population int
}

type consensusNote struct {
	K     int
	Exact bool // the method saw every fitted point for itself
	Tree  bool // the fit has a tree of the fitted points
	// Blind says that the runs tell fewer than K groups apart.
	Blind  bool
	Choice choose.Choice
	Levels []choose.Level
	// Succession is nil without a previous model.
	Succession *successionNote
	// Found has the summary's fields that tell how the consensus was chosen.
	Found *concordv1.ClusterSummary
}

// labelledPoints returns the inputs BlobPoints and BlobPartitions.
func labelledPoints(ctx context.Context, t *plan.Task) (*prepare.Points, trainedRuns, error) {
	points, err := input.ReadPoints(ctx, t, input.BlobPoints)
	if err != nil {
		return nil, trainedRuns{}, err
	}
	runs, err := ReadRuns(ctx, t, points.Weights)
	return points, runs, err
}

func problem(t *plan.Task, points matrix.Dense[float32], runs trainedRuns, k int) consensus.Problem {
	return consensus.Problem{Ensemble: runs.counted, Points: points, K: k, MinSize: float64(t.Spec().GetCluster().GetMinSize()), Seed: t.Spec().GetSeed()}
}

// decide combines the task's runs. The points' keys are needed only to follow a previous model.
func decide(ctx context.Context, t *plan.Task, a consensusArguments, points matrix.Dense[float32], keys []uint64, runs trainedRuns) (*choose.Verdict, consensusNote, error) {
	parts, err := readParts(ctx, t)
	if err != nil {
		return nil, consensusNote{}, err
	}
	v, err := choose.Decide(ctx, problem(t, points, runs, a.K), runs.Complete, a.Options, parts)
	if err != nil {
		return nil, consensusNote{}, err
	}
	choice := v.Choice
	var succession *successionNote
	if len(t.Input(blobPrevious)) > 0 {
		p, fresh := problem(t, points, runs, a.K), v
		p.Ensemble = runs.Complete
		adopt := func(labels []int32) (*choose.Verdict, error) { return fresh.Adopt(ctx, p, a.Options, parts, labels) }
		if v, succession, err = followPrevious(ctx, t, keys, p, fresh, adopt); err != nil {
			return nil, consensusNote{}, err
		}
	}
	const countsListed = 5
	found := &concordv1.ClusterSummary{Method: v.Method, Agreement: v.Agreement}
	if v.Structure != nil {
		found.Structure, found.PValue = v.Structure.Grade, &v.Structure.PValue
	}
	for _, c := range v.Candidates {
		found.Candidates = append(found.Candidates, &concordv1.MethodCandidate{Method: c.Method, BaseK: &concordv1.Range{Low: int32(c.Low), High: int32(c.High)}, Score: plan.Finite(c.Score)})
	}
	for _, c := range v.Counts[:min(countsListed, len(v.Counts))] {
		found.KCandidates = append(found.KCandidates, &concordv1.CountCandidate{K: int32(c.K), Score: c.Score})
	}
	blind := slices.Max(runs.Complete.Clusters) < v.Votes.K && runs.Complete.Group(points.Rows).Items() < v.Votes.K
	return v, consensusNote{K: v.Votes.K, Blind: blind, Choice: choice, Succession: succession, Levels: v.Levels, Exact: v.Groups.Exact, Tree: v.Groups.Exact && v.Tree != nil, Found: found}, nil
}

var stepConsensus = plan.NewStep("consensus", buildConsensus)

func buildConsensus(ctx context.Context, t *plan.Task, a consensusArguments) (consensusNote, error) {
	points, runs, err := labelledPoints(ctx, t)
	if err != nil {
		return consensusNote{}, err
	}
	verdict, note, err := decide(ctx, t, a, points.Dense, points.Keys, runs)
	if err != nil {
		return note, err
	}
	if k := verdict.Votes.K; a.Population > 0 && slices.Max(runs.Complete.Clusters) < min(2*k, points.Rows/2) {
		// A few items of many features get coarse runs. Those cannot tell so many clusters apart, so finer ones vote.
		const voters = 50
		high := min(2*k, max(k, points.Rows/2))
		first := len(runs.runs)
		finer, _, err := train(ctx, t, points, RunsArguments{First: first, Count: voters, BaseK: choose.Range{Low: k, High: high}, Population: a.Population})
		if err != nil {
			return note, err
		}
		runs.runs = append(runs.runs, finer...)
		verdict.Revote(consensus.Problem{Ensemble: ensembleOf(finer, points.Weights), Points: points.Dense, K: k}, first)
	}
	return note, writeFit(ctx, t, points, verdict, runs)
}

// writeFit writes the consensus of the points, and its part of the model.
func writeFit(ctx context.Context, t *plan.Task, points *prepare.Points, result *choose.Verdict, runs trainedRuns) error {
	var voters []int32
	for _, run := range result.Runs {
		voters = append(voters, int32(run))
	}
	remoteness := runs.Remoteness(voters...)
	calibration, outliers := model.Calibrate(remoteness)
	if leavesNoise(t.Spec().GetCluster()) && result.Votes.K > 1 {
		calibration.Background = runs.backgroundDistance(voters)
	}
	novelties := make([]float32, len(remoteness))
	for i, r := range remoteness {
		novelties[i] = calibration.Novelty(r)
		result.Confidences[i] *= calibration.Familiarity(r)
	}
	var merges []int32
	var heights []float64
	for _, edge := range consensus.Edges(result.Tree) {
		merges, heights = append(merges, int32(edge.A), int32(edge.B)), append(heights, edge.Height)
	}
	fit := &nodev1.Fit{
		Clusters: packed.Bytes(result.Labels), Confidences: packed.Bytes(result.Confidences), Novelties: packed.Bytes(novelties),
		Keys: packed.Bytes(points.Keys), Leaves: packed.Bytes(result.Groups.Of), Merges: packed.Bytes(merges), Heights: packed.Bytes(heights),
		Voters: voters, OutlierNovelty: calibration.Novelty(outliers),
	}
	if finer := result.Finer; finer != nil {
		fit.Finest, fit.FinestVotes, fit.FinestWithin = packed.Bytes(result.Finest), wire.EncodeVotes(finer.Votes), finer.Within
	}
	if err := t.Write(ctx, ensemble.BlobFit, fit); err != nil {
		return err
	}
	var recipe nodev1.Recipe
	if err := t.Read(ctx, t.Input(plan.BlobRecipe)[0], &recipe); err != nil {
		return err
	}
	if recipe.GetResiduals() && !recipe.GetSphere() && recipe.GetBatches() == nil { // those steps move the points after the projection
		calibration.Span = model.CalibrateSpan(points.Dense)
	}
	part := wire.EncodeHead(result.Votes, calibration, voters)
	part.Recipe = &recipe
	part.Doubtful = wire.EncodeDoubtful(model.FindDoubtful(points.Keys, model.Labels{Clusters: result.Labels, Confidences: result.Confidences, Novelties: novelties}))
	part.Mean, part.Shares = profileOf(points, result.Labels, result.Votes.K)
	if len(t.Input(blobPrevious)) == 0 { // else followPrevious has written them
		part.Escapes = online.Escapes(runs.Complete, result.Labels, result.Votes.K)
	}
	return ensemble.WriteModelPart(ctx, t, plan.OutputModel, part)
}
