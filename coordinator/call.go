package coordinator

import (
	"context"

	"github.com/concord/concord/coordinator/schedule"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/failure"
	"github.com/concord/concord/internal/node/store"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// callKind begins the space of a call's blobs.
const callKind state.Kind = "call"

// Call is a job that lasts only as long as a client waits for it. It shares the
// workers with the others, but has a state and a store of its own, so that it
// never waits for a disk or a peer.
type Call struct {
	// Inputs stores the job's inline data.
	Inputs *blob.Writer

	leader *Leader
	runner roundRunner
	record *nodev1.Record
	ended  signal
}

// NewCall returns an owner's call, which is forgotten when ctx ends.
func (l *Leader) NewCall(ctx context.Context, owner string) *Call {
	space, temporary := callKind.NewID(), store.NewTemporary(l.coordinator.config.CallMemory)
	l.callStores.Store(space, temporary)
	c := &Call{Inputs: &blob.Writer{Keeper: l.Blobs(), Scope: space + ".u"}, leader: l, ended: make(signal, 1)}
	c.record = &nodev1.Record{Id: state.Job.NewID(), Owner: owner}
	config := l.coordinator.config
	c.runner = roundRunner{
		tries: l.volatile.tries, state: state.New(), scheduler: &l.volatile.scheduler, plan: config.Plan, build: config.Build,
		policy: schedule.Policy{Space: space, Attempts: min(2, config.Policy.Attempts)}, propose: c.apply, rounds: map[string]*openRound{},
	}
	context.AfterFunc(ctx, func() {
		l.Peek(func(View) {
			c.apply(&nodev1.Command{Record: c.record.GetId(), Change: &nodev1.Command_Delete{Delete: &nodev1.Delete{Kind: string(state.Job)}}})
			c.runner.state = nil
		})
		l.callStores.Delete(space)
		_ = temporary.Close() // the call has ended, so there is nobody to report an error to
	})
	return c
}

// NewRefit is NewCall for the refit of a stream. Each new leader would start that again, so its tries are counted.
func (l *Leader) NewRefit(ctx context.Context, owner, stream string) *Call {
	c := l.NewCall(ctx, owner)
	l.Peek(func(View) { c.runner.stream = stream })
	return c
}

func (c *Call) apply(command *nodev1.Command) {
	if c.runner.state == nil {
		return
	}
	c.runner.state.Apply(&nodev1.Entry{Commands: []*nodev1.Command{command}})
	c.runner.sync(c.record.GetId())
	if !state.Running(c.record) {
		c.ended.raise()
	}
}

// Start starts a job whose work is resolved. The channel is signalled when it has ended.
func (c *Call) Start(job *nodev1.JobRecord) <-chan struct{} {
	c.leader.Peek(func(View) {
		c.record.Body = &nodev1.Record_Job{Job: job}
		c.apply(&nodev1.Command{Change: &nodev1.Command_Import{Import: &nodev1.Import{Records: []*nodev1.Record{c.record}}}})
	})
	return c.ended
}

// Status returns the progress of a job that is running, or else its outcome or why it failed.
func (c *Call) Status() (progress *concordv1.Progress, outcome *nodev1.Outcome, err error) {
	c.leader.Peek(func(View) {
		progress, outcome = c.runner.progress(c.record.GetId()), c.record.GetJob().GetOutcome()
		if cause := c.record.GetJob().GetFailure(); cause != nil {
			err = failure.Decode(cause)
		}
	})
	return progress, outcome, err
}
