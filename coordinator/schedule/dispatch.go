package schedule

import (
	"slices"
	"time"
)

const (
	// A task that needs at most this share of a worker's memory may pass one that waits for memory.
	smallShare = 64
	shortTask  = time.Second
	// A task straggles once it has run for twice the mean of its queue, and for this long;
	minStraggle = 2 * time.Second
	// or for this long, if no task of its queue has finished.
	blindStraggle = time.Minute
)

// dispatch fills free slots, one task a worker at a time, so that a short round spreads out.
func (s *Scheduler) dispatch() {
	for granted := true; granted; {
		granted = false
		var queues []*Queue
		for _, q := range s.queues {
			if len(q.ready) > 0 {
				queues = append(queues, q)
			}
		}
		if len(queues) == 0 {
			return
		}
		for _, w := range s.workers {
			if q := s.choose(w, queues); q != nil {
				t := q.ready[0]
				q.ready = q.ready[1:]
				if r, reserved := q.listener.(*reservation); reserved {
					s.setAside(r, w, t)
				} else {
					s.grant(w, t)
				}
				granted = true
			}
		}
	}
}

// choose returns the queue whose turn it is on a worker. If that queue's task
// must wait for memory, only small tasks pass it, so that it cannot starve.
func (s *Scheduler) choose(w *Worker, queues []*Queue) *Queue {
	if w.free[0] <= -w.capacity.Slots && !w.isLeaders() {
		return nil
	}
	var first, firstSmall *Queue
	for _, q := range queues {
		if len(q.ready) == 0 || !s.mayRun(q.ready[0], w) {
			continue
		}
		if q.before(first) {
			first = q
		}
		if t := q.ready[0]; w.share(t) <= w.capacity.Memory/smallShare && w.hasMemory(t) && q.before(firstSmall) {
			firstSmall = q
		}
	}
	if first != nil && w.hasMemory(first.ready[0]) {
		return first
	}
	return firstSmall
}

// before is the fair share: the queue with fewer tasks running goes first, and
// then the one that has waited longer.
func (q *Queue) before(other *Queue) bool {
	return other == nil || q.running < other.running || q.running == other.running && q.served < other.served
}

// mayRun keeps a task from a worker on which it has failed while there is one
// on which it has not, so that one broken machine cannot fail a job.
func (s *Scheduler) mayRun(t *task, w *Worker) bool {
	if !s.hasSlot(w, t) || !t.suits(w) {
		return false
	}
	untried := func(other *Worker) bool { return t.suits(other) && !slices.Contains(t.failedOn, other) }
	return untried(w) || !slices.ContainsFunc(s.workers, untried)
}

// suits reports whether a worker could run the task if it were idle.
func (t *task) suits(w *Worker) bool {
	if t.memory > w.capacity.Memory {
		return false
	}
	if t.GetSerial() {
		return w.isLeaders()
	}
	return w.takesTasks()
}

// hasSlot lets a remote worker hold as many tasks again as it has slots, so that
// they never idle for a round trip. Only short tasks with many more behind them
// are sent ahead, so that neither another job nor a round's end waits for them.
func (s *Scheduler) hasSlot(w *Worker, t *task) bool {
	free, q := *w.slotsFor(t), t.queue
	if _, reserved := q.listener.(*reservation); t.GetSerial() {
		return free > 0 || reserved
	}
	if w.capacity.Remote && q.spent < shortTask*time.Duration(q.finished) && len(q.ready) > q.running {
		free += w.capacity.Slots
	}
	return free > 0 && len(w.leases) < LeasesPerSlot*w.capacity.Slots
}

// share returns the memory that a worker sets aside for a task that suits it.
func (w *Worker) share(t *task) int64 { return min(t.memory+t.GetExtraMemory(), w.capacity.Memory) }

func (w *Worker) hasMemory(t *task) bool { return w.used+w.share(t) <= w.capacity.Memory }

// copyStragglers gives slots that are left over to second copies of slow tasks.
func (s *Scheduler) copyStragglers() {
	for _, slow := range s.workers {
		for _, l := range slow.leases {
			if t := l.task; !l.cancelled && t.leases == 1 && s.now-l.start > t.queue.straggle() {
				spare := func(w *Worker) bool { return w != slow && s.mayRun(t, w) && w.hasMemory(t) }
				if i := slices.IndexFunc(s.workers, spare); i >= 0 {
					s.Copies++
					s.grant(s.workers[i], t)
				}
			}
		}
	}
}

func (q *Queue) straggle() time.Duration {
	if q.finished == 0 {
		return blindStraggle
	}
	return max(minStraggle, 2*q.spent/time.Duration(q.finished))
}
