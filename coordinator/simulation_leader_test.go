package coordinator

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/concord/concord/coordinator/schedule"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/job/jobtest"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

const simulatedAttempts = 5

// leader does for a leaderState what Leader does, one step at a time.
type leader struct {
	*leaderState
	world   *world
	applied int           // entries of the log in its state
	flying  *nodev1.Entry // on its way to the log
	landed  int           // the length of the log once that arrived
	ended   bool          // it has seen that another epoch has begun
	listed  []string      // by a sweep
	doomed  []string      // to be deleted by a sweep
	workers []*simulatedWorker
}

type simulatedWorker struct {
	capacity schedule.Capacity
	handle   *schedule.Worker
	tasks    []*simulatedTask
	hung     bool // it keeps its connection and does nothing
}

type simulatedTask struct {
	*nodev1.Assignment
	result *nodev1.Result // once it has run
}

func (l *leader) start(s *state.State) {
	config := Config{Plan: jobtest.Advance, Build: l.world.build, Policy: schedule.Policy{Attempts: simulatedAttempts, MemoryWait: time.Duration(1 << 62)}}
	l.leaderState = newLeaderState(s, s.Epoch(), config, func() {})
	l.tick()
	l.join(schedule.Capacity{Slots: l.world.rng.IntN(2), SerialSlots: 2, Memory: 4 << 20})
}

func (l *leader) deposed() bool { return l != l.world.leader() }

func (l *leader) tick() {
	copies := l.scheduler.Copies
	if l.scheduler.Tick(l.world.now); l.scheduler.Copies > copies {
		l.world.note("copy")
	}
}

// commitStep takes an entry from the pending commands to the log, or from there to the
// state. Even a deposed leader's entry gets in, as when it is elected again.
func (l *leader) commitStep() {
	w := l.world
	switch {
	case l.ended:
	case l.flying == nil:
		l.flying, l.landed = l.nextEntry(time.Unix(0, 0).Add(w.now)), 0
	case l.landed == 0:
		if l.deposed() {
			w.note("stale entry", l.epoch)
		}
		w.append(l.flying)
		l.landed = len(w.log)
	default:
		var replies []state.Reply
		for ; l.applied < l.landed; l.applied++ {
			replies = l.state.Apply(w.entry(l.applied))
		}
		if l.flying, l.ended = nil, l.state.Epoch() != l.epoch; !l.ended {
			l.settle(replies)
		}
	}
}

// sweepStep lists the store, decides what is garbage, or deletes some of it.
func (l *leader) sweepStep() {
	w := l.world
	switch {
	case len(l.doomed) > 0:
		if l.deposed() {
			w.note("stale delete", l.epoch)
		}
		for range 1 + w.rng.IntN(len(l.doomed)) {
			delete(w.store, l.doomed[0])
			l.doomed = l.doomed[1:]
		}
		w.checkNothingIsMissing()
	case len(l.listed) > 0:
		l.doomed, l.listed = l.garbage(l.listed), nil
	default:
		l.listed = slices.Sorted(maps.Keys(w.store))
	}
}

func (l *leader) addWorker() {
	if w := l.world; len(l.workers) < 4 {
		l.join(schedule.Capacity{Slots: 1 + w.rng.IntN(3), Memory: int64(1+w.rng.IntN(6)) << 20, Remote: w.rng.IntN(2) == 0})
	} else if w.calm && len(l.workers) < 6 {
		l.join(schedule.Capacity{Slots: 2, Memory: 4 << 20})
	}
}

func (l *leader) join(capacity schedule.Capacity) {
	worker := &simulatedWorker{capacity: capacity}
	l.workers = append(l.workers, worker)
	worker.handle = l.scheduler.Join(capacity, func(order *nodev1.AttendResponse) {
		if a := order.GetAssignment(); a != nil {
			worker.tasks = append(worker.tasks, &simulatedTask{Assignment: a})
			l.checkLoad(worker, a.GetOwner())
		}
	})
}

// checkLoad holds all tasks to the worker's memory, and each owner's to its slots.
func (l *leader) checkLoad(worker *simulatedWorker, owner int32) {
	free := worker.capacity
	if free.Remote {
		free.Slots *= 2
	}
	for _, task := range worker.tasks {
		switch free.Memory -= task.GetTask().GetMemory(); {
		case task.result != nil || task.GetOwner() != owner:
		case task.GetTask().GetSerial():
			free.SerialSlots--
		default:
			free.Slots--
		}
	}
	l.world.check(free.Memory >= 0 && free.Slots >= 0 && free.SerialSlots >= 0, "a worker is overloaded: %+v", free)
}

// workStep runs a task, cancelled or not, or reports its result.
func (l *leader) workStep() {
	w := l.world
	worker := pick(w, l.workers)
	if worker.hung || len(worker.tasks) == 0 {
		return
	}
	i := w.rng.IntN(len(worker.tasks))
	task := worker.tasks[i]
	if task.result != nil {
		worker.tasks = slices.Delete(worker.tasks, i, i+1)
		l.scheduler.Receive(worker.handle, &nodev1.AttendRequest{Event: &nodev1.AttendRequest_Result{Result: task.result}})
		return
	}
	blobs := &simulatedBlobs{Writer: blob.Writer{Keeper: w, Scope: task.GetScope()}}
	output, err := jobtest.Execute(context.Background(), blobs, task.GetTask())
	if w.rng.IntN(10) == 0 && w.afford("fail task", simulatedAttempts-1) {
		err = errors.New("a passing fault")
	}
	if task.result = (&nodev1.Result{Lease: task.GetLease(), Output: output}); err != nil {
		task.result = &nodev1.Result{Lease: task.GetLease(), Failure: failure.Encode(err), Damaged: blobs.damaged}
	}
	l.scheduler.Receive(worker.handle, &nodev1.AttendRequest{Event: &nodev1.AttendRequest_Computed{Computed: task.GetLease()}})
}

// disturbWorker kills, hangs or drains a worker other than the leader's own.
// Only one ever hangs, since a task has only two copies.
func (l *leader) disturbWorker() {
	w := l.world
	i := w.rng.IntN(len(l.workers))
	switch worker, n := l.workers[i], w.rng.IntN(4); {
	case i == 0:
	case n == 0:
		worker.hung = worker.hung || w.afford("hang", 1)
	case n == 1:
		l.scheduler.Receive(worker.handle, &nodev1.AttendRequest{Event: &nodev1.AttendRequest_Drain{Drain: true}})
	case w.afford("lose worker", 12):
		l.workers = slices.Delete(l.workers, i, i+1)
		l.scheduler.Leave(worker.handle)
	}
}

type simulatedBlobs struct {
	blob.Writer
	damaged string
}

func (s *simulatedBlobs) Get(ctx context.Context, b *nodev1.Blob) ([]byte, error) {
	data, err := s.Keeper.Read(ctx, b)
	if err != nil {
		s.damaged = b.GetName()
	}
	return data, err
}
