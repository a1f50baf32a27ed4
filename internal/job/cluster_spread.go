package job

import (
	"context"

	"github.com/concord/concord/internal/method/choose"
)

// On many points, most of the consensus is left to the workers: the parts
// before the coordinator's decision, and the agreement after it.
const (
	stepPart      = "part"
	stepAgreement = "agreement"
	blobParts     = "parts"
	// spreadPoints is where that work outweighs two more rounds.
	spreadPoints = 5000
)

type partArguments struct {
	consensusArguments
	Index int
}

// spreadConsensus runs the given consensus task, less what workers can do.
func (c *clusterPlan) spreadConsensus(whole taskPlan, a consensusArguments) (consensusNote, inputs, error) {
	part := func(step string, arguments any) taskPlan {
		return taskPlan{step: step, inputs: c.blobs.only(blobPoints, blobPartitions), memory: whole.memory / 2, extra: whole.extra, arguments: arguments}
	}
	var tasks []taskPlan
	for i := range choose.PartCount {
		tasks = append(tasks, part(stepPart, partArguments{a, i}))
	}
	prepared, err := runRound[none](c.planner, "consensus", tasks...)
	if err != nil {
		return consensusNote{}, nil, err
	}
	a.Agreement = false
	whole.arguments = a
	whole.inputs.add(prepared.blobs)
	note, made, err := runSerial[consensusNote](c.planner, "consensus", whole)
	if err != nil {
		return note, nil, err
	}
	agreement := part(stepAgreement, note.Choice)
	agreement.inputs[blobParts] = prepared.blobs[blobParts][:1]
	agreed, err := runRound[*float64](c.planner, "consensus", agreement)
	note.Found.Agreement = agreed.notes[0]
	return note, made, err
}

func makePart(ctx context.Context, t *task, a partArguments) (none, error) {
	points, runs, err := t.labelledPoints(ctx)
	if err != nil {
		return none{}, err
	}
	var parts choose.Parts
	if err := parts.Make(ctx, t.problem(points.Dense, runs, a.K), a.Options, a.Index); err != nil {
		return none{}, err
	}
	return none{}, t.writeValue(ctx, blobParts, parts)
}

// parts returns the input blobParts, joined. Decoding leaves alone the fields that a blob lacks.
func (t *task) parts(ctx context.Context) (*choose.Parts, error) {
	parts := &choose.Parts{}
	for _, blob := range t.input(blobParts) {
		if err := t.readValue(ctx, blob, parts); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func measureAgreement(ctx context.Context, t *task, choice choose.Choice) (*float64, error) {
	points, runs, err := t.labelledPoints(ctx)
	if err != nil {
		return nil, err
	}
	parts, err := t.parts(ctx)
	if err != nil {
		return nil, err
	}
	return choice.Agree(ctx, t.problem(points.Dense, runs, choice.K), parts.Partitions)
}
