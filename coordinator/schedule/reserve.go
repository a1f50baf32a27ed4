package schedule

import (
	"slices"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// reservation is the listener of a queue whose one task is never run, and only holds memory.
type reservation struct {
	Listener // is never called: the task is not run, and always fits
	granted  func()
	holder   *Worker
}

// Reserve sets aside memory of the leader's own worker for work outside any task. It waits
// its turn as a task would, but needs no slot. Asked for more than there is, it takes all.
func (s *Scheduler) Reserve(memory int64, granted func()) (release func()) {
	r := &reservation{granted: granted}
	memory = min(memory, s.ownMemory())
	q := s.Submit(r, Policy{}, []*nodev1.Task{{Serial: true, Memory: memory}})
	return func() {
		if s.Withdraw(q); r.holder != nil {
			r.holder.used -= memory
		}
		s.dispatch()
	}
}

func (s *Scheduler) setAside(r *reservation, w *Worker, t *task) {
	s.Withdraw(t.queue)
	r.holder, w.used = w, w.used+t.GetMemory()
	r.granted()
}

// ownMemory returns that of the leader's own worker, or 0 before it has joined.
func (s *Scheduler) ownMemory() int64 {
	for _, w := range s.workers {
		if w.isLeaders() {
			return w.capacity.Memory
		}
	}
	return 0
}

// MemoryWanted reports whether anything waits for memory of the leader's own worker.
func (s *Scheduler) MemoryWanted() bool {
	for _, w := range s.workers {
		waits := func(q *Queue) bool { return len(q.ready) > 0 && q.ready[0].suits(w) && !w.hasMemory(q.ready[0]) }
		if w.isLeaders() && slices.ContainsFunc(s.queues, waits) {
			return true
		}
	}
	return false
}
