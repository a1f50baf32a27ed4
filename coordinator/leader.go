package coordinator

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/concord/concord/coordinator/schedule"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/node/failure"
	"github.com/concord/concord/internal/node/store"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const tick = 100 * time.Millisecond

// Leader is a coordinator during one epoch in which it leads. It serves every call.
type Leader struct {
	Since time.Time // when it took over

	ctx         context.Context
	coordinator *Coordinator
	mutex       *sync.Mutex
	volatile    *leaderState
	proposed    signal
	freed       signal                   // blobs may have become garbage
	endings     map[string]chan struct{} // by running job
	callStores  sync.Map                 // the *store.Temporary of each Call, by space
}

// signal wakes one goroutine, without ever blocking.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func newLeader(ctx context.Context, c *Coordinator, epoch uint64) *Leader {
	l := &Leader{Since: time.Now(), ctx: ctx, coordinator: c, mutex: &c.mutex, proposed: make(signal, 1), freed: make(signal, 1), endings: map[string]chan struct{}{}}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.volatile = newLeaderState(c.state, epoch, c.config, l.proposed.raise)
	return l
}

// Context ends with the epoch.
func (l *Leader) Context() context.Context { return l.ctx }

func (l *Leader) store() store.Store { return l.coordinator.config.Store }

// Commit carries out a command once a majority has stored it. Read the record
// that it returns inside Peek. After an error the command may still take effect.
func (l *Leader) Commit(ctx context.Context, command *nodev1.Command) (*nodev1.Record, error) {
	select {
	case reply := <-l.Propose(command):
		return reply.Record, reply.Err
	case <-l.ctx.Done():
		return nil, failure.NoLeader.Errorf("the leader has changed")
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Propose is Commit that does not wait. Commands are carried out in the order of
// these calls. No reply comes once the epoch has ended.
func (l *Leader) Propose(command *nodev1.Command) <-chan state.Reply {
	replied := make(chan state.Reply, 1)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.volatile.propose(command, replied)
	return replied
}

// View is the replicated state and the leader's own. It is valid only inside Peek or Read.
type View struct {
	*state.State
	leader *Leader
}

// Peek shows look the state as it is here. If this leader has been deposed and
// does not know it yet, that is out of date.
func (l *Leader) Peek(look func(View)) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	look(View{l.volatile.state, l})
}

// Read shows look a state that has every change acknowledged before the call.
// It goes through the log, because raft's VerifyLeader can count a heartbeat
// that was answered before a pause.
func (l *Leader) Read(ctx context.Context, look func(View) error) (err error) {
	if !l.coordinator.replica.Alone() {
		if _, err := l.Commit(ctx, &nodev1.Command{}); err != nil {
			return err
		}
	}
	l.Peek(func(v View) { err = look(v) })
	return err
}

// Find tries look on the local state first, which costs no entry in the log. If that fails,
// the state may be out of date, so it tries again with Read.
func (l *Leader) Find(ctx context.Context, look func(View) error) (err error) {
	if l.Peek(func(v View) { err = look(v) }); err == nil {
		return nil
	}
	return l.Read(ctx, look)
}

// Progress returns how far a job has come, or nil if it is not running.
func (v View) Progress(id string) *concordv1.Progress { return v.leader.volatile.jobs.progress(id) }

// Ending returns a channel that is closed when a job, which is running, ends or is deleted.
func (v View) Ending(id string) <-chan struct{} {
	if v.leader.endings[id] == nil {
		v.leader.endings[id] = make(chan struct{})
	}
	return v.leader.endings[id]
}

// Scheduler returns the scheduler.
func (v View) Scheduler() *schedule.Scheduler { return &v.leader.volatile.scheduler }

// keepCommitting sends the pending commands through the log, one entry at a time, so that
// whatever is proposed meanwhile shares the next. It returns why the epoch must end.
func (l *Leader) keepCommitting() error {
	for l.ctx.Err() == nil {
		l.mutex.Lock()
		entry := l.volatile.nextEntry(time.Now())
		l.mutex.Unlock()
		if entry == nil {
			select {
			case <-l.proposed:
			case <-l.ctx.Done():
			}
			continue
		}
		result, err := l.coordinator.append(entry)
		if err != nil {
			return err
		}
		if result.epoch != entry.GetEpoch() {
			return failure.NoLeader.Errorf("another leader has begun")
		}
		l.settle(entry, result.replies)
	}
	return l.ctx.Err()
}

func (l *Leader) settle(entry *nodev1.Entry, replies []state.Reply) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.volatile.settle(replies)
	for i, command := range entry.GetCommands() {
		if replies[i].Err == nil {
			logChange(l.coordinator.config.Logger, command, replies[i].Record)
		}
		if command.GetDelete() == nil && command.GetEndJob() == nil && command.GetStream().GetFinishRefit() == nil || replies[i].Err != nil {
			continue
		}
		l.freed.raise()
		if ending := l.endings[command.GetRecord()]; ending != nil && !state.Running(l.volatile.state.Record(command.GetRecord())) {
			close(ending)
			delete(l.endings, command.GetRecord())
		}
	}
}

func (l *Leader) keepTime() {
	for start := time.Now(); l.wait(tick, nil); {
		l.Peek(func(v View) { v.Scheduler().Tick(time.Since(start)) })
	}
}

// resign clears the counts of tries before an orderly stop, so that no running task is blamed for it.
func (l *Leader) resign() {
	l.mutex.Lock()
	l.volatile.pending = slices.DeleteFunc(l.volatile.pending, func(p proposal) bool { return p.command.GetCountTries() == nil })
	l.volatile.tries.clearAll()
	entry := l.volatile.nextEntry(time.Now())
	l.mutex.Unlock()
	if entry != nil {
		_, _ = l.coordinator.append(entry) // or else they count as tries
	}
}
