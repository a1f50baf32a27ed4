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

// Term is a coordinator for as long as it leads. Every call is served by one.
type Term struct {
	ctx         context.Context
	coordinator *Coordinator
	mutex       *sync.Mutex
	reign       *reign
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

func newTerm(ctx context.Context, c *Coordinator, epoch uint64) *Term {
	t := &Term{ctx: ctx, coordinator: c, mutex: &c.mutex, proposed: make(signal, 1), freed: make(signal, 1), endings: map[string]chan struct{}{}}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.reign = newReign(c.state, epoch, c.config, t.proposed.raise)
	return t
}

// Context ends with the term.
func (t *Term) Context() context.Context { return t.ctx }

func (t *Term) store() store.Store { return t.coordinator.config.Store }

// Commit carries out a command once a majority has stored it. Read the record
// that it returns inside Peek. After an error the command may still take effect.
func (t *Term) Commit(ctx context.Context, command *nodev1.Command) (*nodev1.Record, error) {
	select {
	case reply := <-t.Propose(command):
		return reply.Record, reply.Err
	case <-t.ctx.Done():
		return nil, failure.NoLeader.Errorf("the leader has changed")
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Propose is Commit that does not wait. Commands are carried out in the order of
// these calls. No reply comes once the term has ended.
func (t *Term) Propose(command *nodev1.Command) <-chan state.Reply {
	replied := make(chan state.Reply, 1)
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.reign.propose(command, replied)
	return replied
}

// View is the state and what the leader knows beside it. It is valid only inside Peek or Read.
type View struct {
	*state.State
	term *Term
}

// Peek shows look the state as it is here. If this leader has been deposed and
// does not know it yet, that is out of date.
func (t *Term) Peek(look func(View)) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	look(View{t.reign.state, t})
}

// Read shows look a state that has every change acknowledged before the call.
// It goes through the log, because raft's VerifyLeader can count a heartbeat
// that was answered before a pause.
func (t *Term) Read(ctx context.Context, look func(View) error) (err error) {
	if !t.coordinator.replica.Alone() {
		if _, err := t.Commit(ctx, &nodev1.Command{}); err != nil {
			return err
		}
	}
	t.Peek(func(v View) { err = look(v) })
	return err
}

// Find is Read for a look whose success need not be up to date, only its failure.
func (t *Term) Find(ctx context.Context, look func(View) error) (err error) {
	if t.Peek(func(v View) { err = look(v) }); err == nil {
		return nil
	}
	return t.Read(ctx, look)
}

// Progress returns how far a job has come, or nil if it is not running.
func (v View) Progress(id string) *concordv1.Progress { return v.term.reign.jobs.progress(id) }

// Ending returns a channel that is closed when a job, which is running, ends or is deleted.
func (v View) Ending(id string) <-chan struct{} {
	if v.term.endings[id] == nil {
		v.term.endings[id] = make(chan struct{})
	}
	return v.term.endings[id]
}

// Scheduler returns the scheduler.
func (v View) Scheduler() *schedule.Scheduler { return &v.term.reign.scheduler }

// keepCommitting sends the outbox through the log, one entry at a time, so that
// whatever is proposed meanwhile shares the next. It returns why the term must end.
func (t *Term) keepCommitting() error {
	for t.ctx.Err() == nil {
		t.mutex.Lock()
		entry := t.reign.nextEntry(time.Now())
		t.mutex.Unlock()
		if entry == nil {
			select {
			case <-t.proposed:
			case <-t.ctx.Done():
			}
			continue
		}
		result, err := t.coordinator.append(entry)
		if err != nil {
			return err
		}
		if result.epoch != entry.GetEpoch() {
			return failure.NoLeader.Errorf("another leader has begun")
		}
		t.settle(entry, result.replies)
	}
	return t.ctx.Err()
}

func (t *Term) settle(entry *nodev1.Entry, replies []state.Reply) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.reign.settle(replies)
	for i, command := range entry.GetCommands() {
		if command.GetDelete() == nil && command.GetEndJob() == nil && command.GetStream().GetFinishRefit() == nil || replies[i].Err != nil {
			continue
		}
		t.freed.raise()
		if ending := t.endings[command.GetRecord()]; ending != nil && !state.Running(t.reign.state.Record(command.GetRecord())) {
			close(ending)
			delete(t.endings, command.GetRecord())
		}
		if end := command.GetEndJob(); end != nil {
			t.coordinator.config.Logger.Info("job ended", "job", command.GetRecord(),
				"state", replies[i].Record.GetJob().GetState().String(), "failure", end.GetFailure().GetMessage())
		}
	}
}

func (t *Term) keepTime() {
	for start := time.Now(); t.wait(tick, nil); {
		t.Peek(func(v View) { v.Scheduler().Tick(time.Since(start)) })
	}
}

// resign says in the log that the tasks under way did not end this leader.
func (t *Term) resign() {
	t.mutex.Lock()
	t.reign.outbox = slices.DeleteFunc(t.reign.outbox, func(p proposal) bool { return p.command.GetCountTries() == nil })
	t.reign.tries.clearAll()
	entry := t.reign.nextEntry(time.Now())
	t.mutex.Unlock()
	if entry != nil {
		_, _ = t.coordinator.append(entry) // or else they count as tries
	}
}
