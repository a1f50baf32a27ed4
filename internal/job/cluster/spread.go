package cluster

import (
	"context"

	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/choose"
)

// On many points, most of the consensus is left to the workers: the parts
// before the coordinator's decision, and the agreement after it.
const (
	blobParts = "parts"
	// spreadPoints is where that work outweighs two more rounds.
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
	a.Agreement = false
	whole.Inputs.Add(prepared.Blobs)
	note, made, err := plan.RunSerial(c.Planner, "consensus", stepConsensus.Call(a, whole))
	if err != nil {
		return note, nil, err
	}
	part.Inputs[blobParts] = prepared.Blobs[blobParts][:1]
	agreed, err := plan.Run(c.Planner, "consensus", stepAgreement.Call(note.Choice, part))
	note.Found.Agreement = agreed.Notes[0]
	return note, made, err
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

var stepAgreement = plan.NewStep("agreement", measureAgreement)

func measureAgreement(ctx context.Context, t *plan.Task, choice choose.Choice) (*float64, error) {
	points, runs, err := labelledPoints(ctx, t)
	if err != nil {
		return nil, err
	}
	parts, err := readParts(ctx, t)
	if err != nil {
		return nil, err
	}
	return choice.Agree(ctx, problem(t, points.Dense, runs, choice.K), parts.Partitions)
}
