package plan

import (
	"context"
	"errors"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Kind is one sort of job.
type Kind struct {
	// Check refuses what is wrong whatever the cells hold.
	Check func(work *nodev1.Work) error
	// Roles names the datasets that it may have beside Main.
	Roles []string
	// Ensemble says that it takes batches, and several tables about the same items.
	Ensemble bool
	// Plan is replayed from the top after each round, so it is quick and reads
	// nothing but the planner.
	Plan func(p *Planner) (*nodev1.Outcome, error)
	// Derive opens the output, if the kind has one, that is computed as it is read.
	Derive func(ctx context.Context, t *Task) (Listing, error)
}

// Advance replays the plan over the finished rounds, and returns the next round or the outcome.
func (k Kind) Advance(work *nodev1.Work, finished [][]*nodev1.TaskOutput) (*Round, *nodev1.Outcome, error) {
	p := &Planner{Work: work, finished: finished}
	result, err := k.Plan(p)
	if errors.Is(err, errPending) {
		return p.pending, nil, nil
	}
	return nil, result, err
}

// Emit computes the derived output, and emits its chunks from first on.
func (k Kind) Emit(ctx context.Context, blobs Blobs, work *nodev1.Work, first int, emit func(*concordv1.ResultChunk) error) error {
	return guard(ctx, "deriving an output", func(ctx context.Context) error {
		l, err := k.Derive(ctx, &Task{Task: &nodev1.Task{Work: work}, Blobs: blobs})
		if err != nil {
			return err
		}
		return l.Each(ctx, first, emit)
	})
}

// Main is the role of the dataset that a spec names first.
const Main = "data"

// Round is tasks that may run in any order, at once, or twice.
type Round struct {
	Stage string // what the user sees: "prepare", "runs", …
	Tasks []*nodev1.Task
}
