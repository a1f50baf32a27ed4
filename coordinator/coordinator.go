// Package coordinator keeps the replicated state and, on the leader, turns jobs
// into tasks for the workers and deletes the blobs that nothing names.
//
// The decisions are made by leaderState, roundRunner and package schedule, which have no
// clock, lock or socket. Leader adds those.
//
// An epoch is the time for which one coordinator leads. It is like raft's term, but the
// state counts it, so that commands and the names of blobs can carry its number.
package coordinator

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/coordinator/replica"
	"github.com/concord/concord/coordinator/schedule"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/node/store"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// Config describes a coordinator.
type Config struct {
	Replica replica.Config
	Store   store.Store
	Plan    Plan
	Build   string          // the fingerprint of this program
	Memory  int64           // bytes, of its own worker
	Policy  schedule.Policy // for stored jobs; the space is filled in
	// CallMemory is how many bytes of a call's blobs are kept out of a temporary file.
	CallMemory int64
	// Yield, if set, is called when this coordinator is elected. If it passes the leadership on, it returns true.
	Yield func(context.Context) bool
	// Lead is called when this coordinator becomes the leader, before it serves any call.
	Lead   func(*Leader)
	Logger *slog.Logger
}

// Coordinator is one member of a cluster.
type Coordinator struct {
	config  Config
	replica *replica.Replica
	healthy context.Context // ends, with the cause, at the first entry that cannot be applied
	fail    context.CancelCauseFunc

	mutex  sync.Mutex // guards the state, and everything in the leader
	state  *state.State
	leader *Leader
	begun  chan struct{} // closed, and replaced, when this coordinator becomes the leader
}

// Open loads a coordinator's state. It leads only while Run runs.
func Open(config Config) (*Coordinator, error) {
	c := &Coordinator{config: config, state: state.New(), begun: make(chan struct{})}
	c.healthy, c.fail = context.WithCancelCause(context.Background())
	var err error
	c.replica, err = replica.Open(config.Replica, machine{c})
	return c, err
}

// Replica returns the coordinator's copy of the log.
func (c *Coordinator) Replica() *replica.Replica { return c.replica }

// Format returns the cluster's format, as far as this coordinator has read the log.
func (c *Coordinator) Format() int32 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.state.Format()
}

// Run leads whenever this coordinator is elected, until ctx ends or the log
// holds something that this build cannot read.
func (c *Coordinator) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(c.healthy, stop)()
	for ctx.Err() == nil {
		view := c.replica.View()
		var again <-chan time.Time
		if view.Leader.ID == c.replica.Self().ID {
			c.lead(ctx, view)
			again = time.After(100 * time.Millisecond)
		}
		select {
		case <-view.Lasts.Done():
		case <-again:
		case <-ctx.Done():
		}
	}
	return context.Cause(c.healthy)
}

// lead begins an epoch, which also brings the state up to date, and serves as the leader until it ends.
func (c *Coordinator) lead(ctx context.Context, view replica.View) {
	ctx, end := context.WithCancel(ctx)
	defer end()
	defer context.AfterFunc(view.Lasts, end)()
	if c.config.Yield != nil && c.config.Yield(ctx) {
		return
	}
	begun, err := c.append(&nodev1.Entry{Begin: "c" + strings.ToLower(rand.Text()[:11])})
	if err != nil {
		c.config.Logger.Warn("could not take the lead", "error", status.Convert(err).Message())
		return
	}
	c.config.Logger.Info("leading", "epoch", begun.epoch)
	leader := newLeader(ctx, c, begun.epoch)
	c.config.Lead(leader)
	c.mutex.Lock()
	c.leader = leader
	close(c.begun)
	c.begun = make(chan struct{})
	c.mutex.Unlock()

	var loops sync.WaitGroup
	loops.Go(leader.keepTime)
	loops.Go(leader.keepSweeping)
	err = leader.keepCommitting()
	end()
	if view.Lasts.Err() == nil && errors.Is(err, context.Canceled) { // it has been told to stop
		leader.resign()
	}
	loops.Wait()
	c.config.Logger.Info("no longer leading", "epoch", begun.epoch, "cause", status.Convert(err).Message())
}

// Leader returns this coordinator as the leader, or nil if it does not lead, and
// a channel that is closed when it next becomes the leader.
func (c *Coordinator) Leader() (*Leader, <-chan struct{}) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.leader != nil && c.leader.ctx.Err() != nil {
		c.leader = nil
	}
	return c.leader, c.begun
}

// applied is the result of applying an entry.
type applied struct {
	epoch   uint64
	replies []state.Reply
}

func (c *Coordinator) append(entry *nodev1.Entry) (applied, error) {
	entry.Format = state.EntryFormat(entry)
	data, err := proto.Marshal(entry)
	if err != nil {
		return applied{}, err
	}
	response, err := c.replica.Append(data)
	if err != nil {
		return applied{}, err
	}
	if result, ok := response.(applied); ok {
		return result, nil
	}
	return applied{}, context.Cause(c.healthy)
}

// machine is the state machine that raft applies the log to.
type machine struct{ *Coordinator }

func (m machine) Apply(data []byte) any {
	var entry nodev1.Entry
	err := proto.Unmarshal(data, &entry)
	if err == nil {
		err = state.CheckFormat("the log", state.EntryFormat(&entry))
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.breakOn(err) != nil {
		return nil
	}
	replies := m.state.Apply(&entry)
	return applied{m.state.Epoch(), replies}
}

func (m machine) Snapshot() ([]byte, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if err := context.Cause(m.healthy); err != nil {
		return nil, err
	}
	return m.state.Encode()
}

func (m machine) Restore(snapshot []byte) error {
	restored, err := state.Decode(snapshot)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.breakOn(err) == nil {
		m.state = restored
	}
	return err
}

// breakOn stops the machine for good at its first error: if it skipped an entry, its state would differ from its peers'.
func (m machine) breakOn(err error) error {
	if err != nil {
		m.fail(err)
	}
	return context.Cause(m.healthy)
}
