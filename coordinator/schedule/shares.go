package schedule

import (
	"cmp"
	"time"
)

// account is what one owner's queues have between them.
type account struct {
	number    int32  // stands for the owner on the workers, which learn no names
	running   int    // leases that are not cancelled
	served    uint64 // its latest lease
	processor time.Duration
}

func (s *Scheduler) accountOf(owner string) *account {
	if s.accounts == nil {
		s.accounts = map[string]*account{}
	}
	if s.accounts[owner] == nil {
		s.accounts[owner] = &account{number: int32(len(s.accounts))}
	}
	return s.accounts[owner]
}

// addRunning counts a lease of a task as running, or with -1 as no longer running.
func (s *Scheduler) addRunning(t *task, leases int) {
	t.leases += leases
	t.queue.running += leases
	t.queue.account.running += leases
	s.running += leases
}

// before is the fair share. The owner with fewer tasks running goes first, and then the
// one that has waited longer. The same rule chooses among one owner's queues.
func (q *Queue) before(other *Queue) bool {
	return other == nil || cmp.Or(
		cmp.Compare(q.account.running, other.account.running),
		cmp.Compare(q.account.served, other.account.served),
		cmp.Compare(q.running, other.running),
		cmp.Compare(q.served, other.served),
	) < 0
}

// belowShare reports whether a task's owner has less than an equal part of a worker's slots
// while other owners have the rest. Such a task need not wait for one of theirs to end: it starts
// at once, and the worker pauses those of their tasks that are beyond their part.
func (w *Worker) belowShare(t *task) bool {
	holders := w.holders[t.class]
	own, owners := holders[t.queue.account], len(holders)
	if own == 0 {
		owners++
	}
	return owners > 1 && own*owners < w.slots(t.class) && w.leased[t.class] < LeasesPerSlot*w.slots(t.class)
}

// Usage is one owner's use of the workers.
type Usage struct {
	Running, Queued int // tasks
	Processor       time.Duration
}

// Usage returns the use of each owner that has had tasks.
func (s *Scheduler) Usage() map[string]Usage {
	queued := map[*account]int{}
	for _, q := range s.queues {
		queued[q.account] += len(q.ready) + len(q.retrying)
	}
	usage := map[string]Usage{}
	for owner, a := range s.accounts {
		if a.served > 0 || queued[a] > 0 {
			usage[owner] = Usage{a.running, queued[a], a.processor}
		}
	}
	return usage
}
