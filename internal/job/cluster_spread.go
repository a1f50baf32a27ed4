package job

import (
	"context"

	"github.com/concord/concord/internal/choose"
)

// On many points, most of the consensus is left to the workers: the outlines
// before the coordinator's choice among them, and the agreement after it.
const (
	stepOutline   = "outline"
	stepAgreement = "agreement"
	blobOutline   = "outline"
	// spreadPoints is where that work outweighs two more rounds.
	spreadPoints = 5000
)

type outlineArguments struct{ K, Leaves, Index int }

// spreadConsensus runs the given consensus task, less what workers can do.
func (c *clusterPlan) spreadConsensus(whole taskPlan, a consensusArguments) (consensusNote, inputs, error) {
	part := func(step string, arguments any) taskPlan {
		return taskPlan{step: step, inputs: c.blobs.only(blobPoints, blobPartitions), memory: whole.memory / 2, extra: whole.extra, arguments: arguments}
	}
	var tasks []taskPlan
	for i := range choose.Scales {
		tasks = append(tasks, part(stepOutline, outlineArguments{a.K, a.Leaves, i}))
	}
	outlined, err := runRound[none](c.planner, "consensus", tasks...)
	if err != nil {
		return consensusNote{}, nil, err
	}
	a.Agreement = false
	whole.arguments = a
	whole.inputs.add(outlined.blobs)
	note, made, err := runSerial[consensusNote](c.planner, "consensus", whole)
	if err != nil {
		return note, nil, err
	}
	agreed, err := runRound[*float64](c.planner, "consensus", part(stepAgreement, note.Choice))
	note.Found.Agreement = agreed.notes[0]
	return note, made, err
}

func outlineScale(ctx context.Context, t *task, a outlineArguments) (none, error) {
	points, runs, err := t.labelledPoints(ctx)
	if err != nil {
		return none{}, err
	}
	outline, err := choose.NewOutline(ctx, t.problem(points.Dense, runs, a.K), a.Leaves, a.Index)
	if err != nil {
		return none{}, err
	}
	return none{}, t.writeValue(ctx, blobOutline, outline)
}

// outlines returns the input blobOutline.
func (t *task) outlines(ctx context.Context) ([]choose.Outline, error) {
	outlines := make([]choose.Outline, len(t.input(blobOutline)))
	for i, blob := range t.input(blobOutline) {
		if err := t.readValue(ctx, blob, &outlines[i]); err != nil {
			return nil, err
		}
	}
	return outlines, nil
}

func measureAgreement(ctx context.Context, t *task, choice choose.Choice) (*float64, error) {
	points, runs, err := t.labelledPoints(ctx)
	if err != nil {
		return nil, err
	}
	return choice.Agree(ctx, t.problem(points.Dense, runs, choice.K))
}
