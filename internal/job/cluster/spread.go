package cluster

import (
	"context"

	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/choose"
)

// On many points, most of the consensus is left to the workers. They make the parts, and select the clusters
// from those. While the coordinator counts the runs' votes, they repeat the choice on two halves of the runs.
const (
	blobParts  = "parts"
	blobHalves = "halves"
	// spreadPoints is where that work outweighs three more rounds.
	spreadPoints = 5000
)

type partArguments struct {
	consensusArguments
	Index int
}

// spreadConsensus runs the consensus task that has the given needs, less what workers can do.
func (c *clusterPlan) spreadConsensus(whole plan.Needs, a consensusArguments) (consensusNote, plan.Inputs, error) {
	part := plan.Needs{Inputs: c.blobs.Only(input.BlobPoints, BlobPartitions), Memory: whole.Memory / 2, Extra: whole.Extra}
	var tasks []plan.Call[plan.None]
	for i := range choose.PartCount {
		tasks = append(tasks, stepPart.Call(partArguments{a, i}, part))
	}
	prepared, err := plan.Run(c.Planner, "consensus", tasks...)
	if err != nil {
		return consensusNote{}, nil, err
	}
	whole.Inputs.Add(plan.Inputs{blobParts: prepared.Blobs[blobParts][:1]})
	selecting := plan.Needs{Inputs: c.blobs.Only(input.BlobPoints, BlobPartitions), Memory: whole.Memory, Extra: whole.Extra}
	selecting.Inputs.Add(prepared.Blobs)
	choice, selected, err := plan.RunOne(c.Planner, "consensus", stepSelect.Call(a, selecting))
	if err != nil {
		return consensusNote{}, nil, err
	}

	a.Agreement = false
	whole.Inputs.Add(selected)
	part.Inputs[blobParts] = prepared.Blobs[blobParts][:1]
	done, err := plan.Run(c.Planner, "consensus",
		plan.Beside[consensusNote](stepHalf.Call(halfArguments{choice, 0}, part)),
		plan.Beside[consensusNote](stepHalf.Call(halfArguments{choice, 1}, part)),
		stepConsensus.Call(a, whole).OnCoordinator())
	if err != nil {
		return consensusNote{}, nil, err
	}
	note, compared := done.Notes[2], plan.Inputs{input.BlobPoints: c.blobs[input.BlobPoints], blobHalves: done.Blobs[blobHalves]}
	delete(done.Blobs, blobHalves)
	note.Found.Agreement, _, err = plan.RunOne(c.Planner, "consensus", stepAgreement.Call(plan.None{}, plan.Needs{
		Inputs: compared, Memory: 8<<20 + plan.TotalSize(compared[input.BlobPoints]) + 64*int64(c.prepared.Points),
	}))
	return note, done.Blobs, err
}

var stepPart = plan.NewStep("part", makePart)

func makePart(ctx context.Context, t *plan.Task, a partArguments) (plan.None, error) {
	points, runs, err := labelledPoints(ctx, t)
	if err != nil {
		return plan.None{}, err
	}
	var parts choose.Parts
	if err := parts.Make(ctx, problem(t, points.Dense, runs, a.K), a.Options, a.Index); err != nil {
		return plan.None{}, err
	}
	return plan.None{}, t.Write(ctx, blobParts, parts)
}

// readParts returns the input blobParts, joined.
func readParts(ctx context.Context, t *plan.Task) (*choose.Parts, error) {
	parts := &choose.Parts{}
	for _, blob := range t.Input(blobParts) {
		var part choose.Parts
		if err := t.Read(ctx, blob, &part); err != nil {
			return nil, err
		}
		parts.Add(part)
	}
	return parts, nil
}

var stepSelect = plan.NewStep("select", selectClusters)

func selectClusters(ctx context.Context, t *plan.Task, a consensusArguments) (choose.Choice, error) {
	points, runs, err := labelledPoints(ctx, t)
	if err != nil {
		return choose.Choice{}, err
	}
	parts, err := readParts(ctx, t)
	if err != nil {
		return choose.Choice{}, err
	}
	selection, err := choose.Select(ctx, problem(t, points.Dense, runs, a.K), runs.Complete, a.Options, parts)
	if err != nil {
		return choose.Choice{}, err
	}
	return selection.Choice, t.Write(ctx, blobParts, choose.Parts{Selection: selection})
}

type halfArguments struct {
	choose.Choice
	Index int
}

var stepHalf = plan.NewStep("half", repeatOnHalf)

func repeatOnHalf(ctx context.Context, t *plan.Task, a halfArguments) (plan.None, error) {
	points, runs, err := labelledPoints(ctx, t)
	if err != nil {
		return plan.None{}, err
	}
	parts, err := readParts(ctx, t)
	if err != nil {
		return plan.None{}, err
	}
	labels, err := a.Repeat(ctx, problem(t, points.Dense, runs, a.K), parts.Partitions, a.Index)
	if err != nil {
		return plan.None{}, err
	}
	return plan.None{}, t.Write(ctx, blobHalves, labels)
}

var stepAgreement = plan.NewStep("agreement", measureAgreement)

func measureAgreement(ctx context.Context, t *plan.Task, _ plan.None) (*float64, error) {
	points, err := input.ReadPoints(ctx, t, input.BlobPoints)
	if err != nil {
		return nil, err
	}
	var halves [2][]int32
	for i, blob := range t.Input(blobHalves) {
		if err := t.Read(ctx, blob, &halves[i]); err != nil {
			return nil, err
		}
	}
	return choose.Compare(halves, points.Weights), nil
}
