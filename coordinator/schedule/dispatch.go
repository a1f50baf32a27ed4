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

// dispatch fills the free slots, and then starts the tasks of owners who are below their share.
func (s *Scheduler) dispatch() {
	s.fill((*Worker).hasSlot)
	othersRun := func(q *Queue) bool { return len(q.ready) > 0 && q.account.running < s.running }
	if slices.ContainsFunc(s.queues, othersRun) {
		s.fill((*Worker).belowShare)
	}
}

// admission says whether a worker may be given a task now, if it has the memory.
type admission func(*Worker, *task) bool

// fill gives out one task a worker at a time, so that a short round spreads out.
func (s *Scheduler) fill(admits admission) {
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
			if q := s.choose(w, queues, admits); q != nil {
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
func (s *Scheduler) choose(w *Worker, queues []*Queue, admits admission) *Queue {
	var first, firstSmall *Queue
	for _, q := range queues {
		if len(q.ready) == 0 || !admits(w, q.ready[0]) || !s.mayRun(q.ready[0], w) {
			continue
		}
		if q.before(first) {
			first = q
		}
		if t := q.ready[0]; w.isSmall(t) && w.hasMemory(t) && q.before(firstSmall) {
			firstSmall = q
		}
	}
	if first != nil && w.hasMemory(first.ready[0]) {
		return first
	}
	return firstSmall
}

// mayRun keeps a task from a worker on which it has failed while there is one
// on which it has not, so that one broken machine cannot fail a job.
func (s *Scheduler) mayRun(t *task, w *Worker) bool {
	if !t.suits(w) {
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
	if t.class != ordinary {
		return w.isLeaders()
	}
	return w.takesTasks()
}

// hasSlot lets a remote worker hold as many tasks again as it has slots, so that
// they never idle for a round trip. Only short tasks with many more behind them
// are sent ahead, so that neither another job nor a round's end waits for them.
func (w *Worker) hasSlot(t *task) bool {
	free, q := w.slots(t.class)-w.computing[t.class], t.queue
	if _, reserved := q.listener.(*reservation); t.class != ordinary {
		return free > 0 || reserved
	}
	if w.capacity.Remote && q.spent < shortTask*time.Duration(q.finished) && len(q.ready) > q.running {
		free += w.capacity.Slots
	}
	return free > 0 && w.leased[ordinary] < LeasesPerSlot*w.capacity.Slots
}

// share returns the memory that a worker sets aside for a task that suits it.
func (w *Worker) share(t *task) int64 { return min(t.memory+t.GetExtraMemory(), w.capacity.Memory) }

// hasMemory lets an interactive task use the memory that a process keeps spare. If that is too little, see outOfMemory.
func (w *Worker) hasMemory(t *task) bool {
	return w.used+w.share(t) <= w.capacity.Memory || t.class == interactive
}

func (w *Worker) isSmall(t *task) bool {
	return w.share(t) <= w.capacity.Memory/smallShare || t.class == interactive
}

// copyStragglers gives slots that are left over to second copies of slow tasks.
func (s *Scheduler) copyStragglers() {
	for _, slow := range s.workers {
		for _, l := range slow.leases {
			if t := l.task; !l.cancelled && t.leases == 1 && s.now-l.start > t.queue.straggle() {
				spare := func(w *Worker) bool { return w != slow && w.hasSlot(t) && s.mayRun(t, w) && w.hasMemory(t) }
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
