// Package schedule decides which worker runs which task. It does not know what
// the tasks are for, and has no clock, lock, socket or goroutine: time arrives
// through Tick, and effects leave through functions that must not block.
package schedule

import (
	"slices"
	"time"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// Scheduler holds the queues, the workers and the leases of one leader. Its zero value is empty.
type Scheduler struct {
	Counts
	now      time.Duration
	queues   []*Queue
	workers  []*Worker
	accounts map[string]*account // by owner
	running  int                 // leases that are not cancelled
	leases   uint64              // how many have been granted
	scopes   map[string]bool     // of the leases that have not ended
	largest  int64               // the memory of the largest worker that ever had slots
}

// Counts says how leases have ended.
type Counts struct {
	Finished, Failed, Lost int64
	Copies                 int64 // second copies given out for stragglers
	// The processor time of the tasks that only the leader could run, and of the others.
	SerialTime, WorkerTime time.Duration
}

// Listener is told how the tasks of a queue end. It may call the scheduler.
type Listener interface {
	// Finished is called once for each task.
	Finished(index int, output *nodev1.TaskOutput)
	// Failed is called at most once, after the queue has been withdrawn.
	Failed(result *nodev1.Result)
}

// Policy says how the tasks of a queue are treated.
type Policy struct {
	Owner      string        // whose share of the workers they count towards
	Space      string        // begins the names of the blobs that they write
	Attempts   int           // how often one may fail
	MemoryWait time.Duration // how long one waits for a worker with enough memory
	// BeforeStart, if set, is called for each task that will run in the leader's own process. It calls start
	// when the task may begin, and returns a function that is called when the task has ended.
	BeforeStart func(index int, start func()) (ended func())
}

// Queue holds the tasks of one round of a job. Between them they get a fair part of their owner's share.
type Queue struct {
	policy    Policy
	account   *account
	listener  Listener
	submitted time.Duration
	ready     []*task
	retrying  []*task // waiting to be tried again
	running   int
	served    uint64 // its latest lease
	left      int
	finished  int
	spent     time.Duration // by the finished tasks
	lastError string
	withdrawn bool
}

type task struct {
	*nodev1.Task
	queue    *Queue
	index    int
	class    class
	memory   int64 // that a worker must have: the estimate, or more once that has proved too little
	leases   int   // that are not cancelled
	failedOn []*Worker
	losses   int
	retryAt  time.Duration
}

// class is a kind of slot, and of the tasks that run in it. Only the leader's own worker has the last two.
type class int

const (
	ordinary class = iota
	serial
	interactive
	classes // how many there are
)

func classOf(t *nodev1.Task) class {
	switch {
	case t.GetInteractive():
		return interactive
	case t.GetSerial():
		return serial
	default:
		return ordinary
	}
}

// Submit queues those of tasks that are not nil.
func (s *Scheduler) Submit(listener Listener, policy Policy, tasks []*nodev1.Task) *Queue {
	q := &Queue{policy: policy, account: s.accountOf(policy.Owner), listener: listener, submitted: s.now}
	for i, t := range tasks {
		if t != nil {
			q.ready = append(q.ready, &task{Task: t, queue: q, index: i, class: classOf(t), memory: t.GetMemory()})
		}
	}
	q.left = len(q.ready)
	s.queues = append(s.queues, q)
	s.dispatch()
	return q
}

// Withdraw forgets a queue and cancels its leases.
func (s *Scheduler) Withdraw(q *Queue) {
	if q.withdrawn {
		return
	}
	q.withdrawn = true
	s.queues = slices.DeleteFunc(s.queues, func(other *Queue) bool { return other == q })
	if q.running > 0 {
		s.cancel(func(t *task) bool { return t.queue == q })
	}
}

// Tick tells the time, as a span since any fixed moment, and does what has become due.
func (s *Scheduler) Tick(now time.Duration) {
	s.now = now
	for _, q := range slices.Clone(s.queues) {
		q.retrying = slices.DeleteFunc(q.retrying, func(t *task) bool {
			if t.retryAt <= now {
				q.ready = slices.Insert(q.ready, 0, t)
			}
			return t.retryAt <= now
		})
		s.refuseOversized(q)
	}
	s.dispatch()
	s.copyStragglers()
}

// Queued returns how many tasks wait for a worker.
func (s *Scheduler) Queued() (tasks int) {
	for _, q := range s.queues {
		tasks += len(q.ready) + len(q.retrying)
	}
	return tasks
}

// Waiting says why none of a queue's tasks is running, or nothing if one is.
func (s *Scheduler) Waiting(q *Queue) string {
	switch {
	case q.withdrawn || q.running > 0:
		return ""
	case len(q.ready) == 0:
		return "a task will be tried again: " + q.lastError
	case q.ready[0].class == ordinary && !slices.ContainsFunc(s.workers, (*Worker).takesTasks):
		if slices.ContainsFunc(s.workers, func(w *Worker) bool { return w.capacity.Waiting }) {
			return "no worker of the leader's build is connected"
		}
		return "no worker is connected"
	case !slices.ContainsFunc(s.workers, q.ready[0].suits):
		return "no worker has enough memory"
	default:
		return "the workers are busy with other jobs"
	}
}
