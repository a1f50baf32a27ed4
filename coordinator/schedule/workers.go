package schedule

import (
	"slices"
	"strconv"
	"time"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// LeasesPerSlot bounds the tasks that wait on a worker for a slow store.
const LeasesPerSlot = 4

// Capacity is what a worker offers.
type Capacity struct {
	Name        string
	Build       string
	Waiting     bool // it gets no tasks, because it is of another build than the leader
	Slots       int
	SerialSlots int   // only the leader's own worker has any, and as many again for interactive tasks
	Remote      bool  // it takes a while to reach, and queues tasks itself for which it has no free slot
	Memory      int64 // bytes, for all its slots together
}

// Worker is one connection of a worker.
type Worker struct {
	capacity  Capacity
	send      func(*nodev1.AttendResponse)
	leases    []*lease
	leased    [classes]int              // leases
	computing [classes]int              // leases that hold a slot
	holders   [classes]map[*account]int // the same, by owner
	used      int64                     // the memory of the leases
	draining  bool
}

// lease is one attempt at a task. Even when it is cancelled, it holds its slot
// until it is computed and its memory until the worker reports.
type lease struct {
	id        uint64
	task      *task
	class     class
	memory    int64
	scope     string
	start     time.Duration
	cancelled bool
	computed  bool
	ended     func() // that Policy.BeforeStart returned, or nil
}

// Join adds a worker, whose orders go to send.
func (s *Scheduler) Join(capacity Capacity, send func(*nodev1.AttendResponse)) *Worker {
	w := &Worker{capacity: capacity, send: send}
	for c := range w.holders {
		w.holders[c] = map[*account]int{}
	}
	s.workers = append(s.workers, w)
	if w.takesTasks() {
		s.largest = max(s.largest, capacity.Memory)
	}
	s.dispatch()
	return w
}

// Leave removes a worker and queues its tasks again.
func (s *Scheduler) Leave(w *Worker) {
	s.workers = slices.DeleteFunc(s.workers, func(other *Worker) bool { return other == w })
	for len(w.leases) > 0 {
		if l := s.release(w, len(w.leases)-1); !l.cancelled && !l.task.queue.withdrawn {
			s.lose(l.task, w)
		}
	}
	s.dispatch()
}

// Workers describes the workers that have slots.
func (s *Scheduler) Workers() []*concordv1.Worker {
	var workers []*concordv1.Worker
	for _, w := range s.workers {
		if c := w.capacity; c.Slots > 0 {
			workers = append(workers, &concordv1.Worker{
				Name: c.Name, Slots: int32(c.Slots), Running: int32(len(w.leases)), MemoryBytes: c.Memory, Draining: w.draining,
				Build: c.Build, Waiting: c.Waiting,
			})
		}
	}
	return workers
}

// Leased reports whether a scope is that of a lease, whose blobs may be on their way in.
func (s *Scheduler) Leased(scope string) bool { return s.scopes[scope] }

func (s *Scheduler) grant(w *Worker, t *task) {
	s.leases++
	l := &lease{id: s.leases, task: t, class: t.class, memory: w.share(t), scope: t.queue.policy.Space + ".t" + strconv.FormatUint(s.leases, 10), start: s.now}
	if s.scopes == nil {
		s.scopes = map[string]bool{}
	}
	s.scopes[l.scope] = true
	w.leases = append(w.leases, l)
	w.used += l.memory
	w.leased[l.class]++
	w.computing[l.class]++
	w.holders[l.class][t.queue.account]++
	s.addRunning(t, 1)
	t.queue.served, t.queue.account.served = l.id, l.id
	assign := func() {
		w.send(&nodev1.AttendResponse{Order: &nodev1.AttendResponse_Assignment{
			Assignment: &nodev1.Assignment{Lease: l.id, Task: t.Task, Scope: l.scope, Owner: t.queue.account.number},
		}})
		if l.cancelled { // before BeforeStart let it start
			w.sendCancel(l)
		}
	}
	if before := t.queue.policy.BeforeStart; before != nil && w.isLeaders() {
		l.ended = before(t.index, assign)
	} else {
		assign()
	}
}

func (w *Worker) sendCancel(l *lease) {
	w.send(&nodev1.AttendResponse{Order: &nodev1.AttendResponse_Cancel{Cancel: l.id}})
}

// release ends a worker's i-th lease.
func (s *Scheduler) release(w *Worker, i int) *lease {
	l := w.leases[i]
	delete(s.scopes, l.scope)
	w.leases = slices.Delete(w.leases, i, i+1)
	w.used -= l.memory
	w.leased[l.class]--
	w.freeSlot(l)
	if l.ended != nil {
		l.ended()
	}
	if !l.cancelled {
		s.addRunning(l.task, -1)
	}
	return l
}

func (w *Worker) slots(c class) int {
	if c == ordinary {
		return w.capacity.Slots
	}
	return w.capacity.SerialSlots
}

func (w *Worker) freeSlot(l *lease) {
	if l.computed {
		return
	}
	l.computed = true
	w.computing[l.class]--
	holders, owner := w.holders[l.class], l.task.queue.account
	if holders[owner]--; holders[owner] == 0 {
		delete(holders, owner)
	}
}

func (s *Scheduler) cancel(unwanted func(*task) bool) {
	for _, w := range s.workers {
		for _, l := range w.leases {
			if !l.cancelled && unwanted(l.task) {
				l.cancelled = true
				s.addRunning(l.task, -1)
				w.sendCancel(l)
			}
		}
	}
}

func (w *Worker) takesTasks() bool { return w.capacity.Slots > 0 && !w.capacity.Waiting && !w.draining }

// isLeaders reports whether the worker is in the leader's own process.
func (w *Worker) isLeaders() bool { return w.capacity.SerialSlots > 0 }
