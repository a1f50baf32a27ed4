package schedule

import (
	"slices"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

const (
	// firstBackoff doubles with each failure of a task.
	firstBackoff = 250 * time.Millisecond
	// maxLosses is how many workers may vanish under a task before the task is given up.
	maxLosses = 16
)

// Receive handles a message from a worker.
func (s *Scheduler) Receive(w *Worker, message *nodev1.AttendRequest) {
	find := func(id uint64) int { return slices.IndexFunc(w.leases, func(l *lease) bool { return l.id == id }) }
	if i := find(message.GetComputed()); i >= 0 {
		w.freeSlot(w.leases[i])
	} else if i := find(message.GetResult().GetLease()); i >= 0 {
		s.conclude(w, i, message.GetResult())
	} else if message.GetDrain() {
		w.draining = true
	} else {
		return
	}
	if w.draining && len(w.leases) == 0 {
		w.send(&nodev1.AttendResponse{Order: &nodev1.AttendResponse_Dismiss{Dismiss: true}})
	}
	s.dispatch()
}

// conclude ends a worker's i-th lease with its result.
func (s *Scheduler) conclude(w *Worker, i int, result *nodev1.Result) {
	l := s.release(w, i)
	s.charge(l, time.Duration(result.GetProcessorNanoseconds()))
	switch {
	case l.cancelled:
	case result.Lacked != nil:
		s.outOfMemory(l, w, result)
	case result.GetFailure() != nil:
		s.fail(l.task, w, result)
	case !l.covers(result.GetOutput()):
		s.fail(l.task, w, resultOf(failure.Internal.Errorf("the output is missing, or names a blob of another task")))
	default:
		s.finish(l, result.GetOutput())
	}
}

func (s *Scheduler) charge(l *lease, processor time.Duration) {
	processor = max(processor, 0)
	l.task.queue.account.processor += processor
	if l.class == ordinary {
		s.WorkerTime += processor
	} else {
		s.SerialTime += processor
	}
}

// covers reports whether an output names only blobs that the lease has kept from being deleted.
func (l *lease) covers(output *nodev1.TaskOutput) bool {
	for _, list := range output.GetBlobs() {
		for _, b := range list.GetBlobs() {
			if blob.Scope(b.GetName()) != l.scope {
				return false
			}
		}
	}
	return output != nil
}

func (s *Scheduler) finish(l *lease, output *nodev1.TaskOutput) {
	t, q := l.task, l.task.queue
	s.Finished++
	q.finished++
	q.spent += s.now - l.start
	if t.leases > 0 {
		s.cancel(func(other *task) bool { return other == t })
	}
	if q.left--; q.left == 0 {
		s.Withdraw(q)
	}
	q.listener.Finished(t.index, output)
}

func (s *Scheduler) fail(t *task, w *Worker, result *nodev1.Result) {
	s.Failed++
	t.failedOn = append(t.failedOn, w)
	cause := result.GetFailure()
	switch {
	case result.GetDamaged() != "" || codes.Code(cause.GetCode()) == codes.InvalidArgument:
		s.abandon(t.queue, result)
	case t.leases > 0: // the other copy is the next attempt
	case len(t.failedOn) < t.queue.policy.Attempts:
		t.queue.lastError = cause.GetMessage()
		t.retryAt = s.now + firstBackoff<<(len(t.failedOn)-1)
		t.queue.retrying = append(t.queue.retrying, t)
	case codes.Code(cause.GetCode()) == codes.ResourceExhausted:
		s.abandon(t.queue, result)
	default:
		s.abandon(t.queue, resultOf(failure.TaskFailed.Errorf("step %q failed on attempt %d, on %s: %s",
			t.GetStep(), len(t.failedOn), w.capacity.Name, cause.GetMessage())))
	}
}

// outOfMemory handles a task that ran out of memory. Other tasks may have used its share, so it runs again with
// all the memory of the largest worker. It is too large if it had that to itself, or if one array needs more.
func (s *Scheduler) outOfMemory(l *lease, w *Worker, result *nodev1.Result) {
	t, most := l.task, l.memory
	if t.class == interactive { // it ran without memory set aside, so it is now queued as any other task
		s.Failed++
		t.class = ordinary
		t.queue.ready = slices.Insert(t.queue.ready, 0, t)
		return
	}
	for _, other := range s.workers {
		if t.suits(other) {
			most = max(most, other.capacity.Memory)
		}
	}
	switch fits := result.GetLacked() <= most; {
	case fits && l.memory < most:
		s.Failed++
		if t.memory = most; t.leases == 0 {
			t.queue.ready = slices.Insert(t.queue.ready, 0, t)
		}
	case fits && result.GetCrowded() && t.queue.policy.Attempts > 1:
		s.fail(t, w, resultOf(failure.LimitReached.Errorf("the memory of %s is taken up by other calls: try again", w.capacity.Name)))
	default:
		s.fail(t, w, resultOf(failure.InputTooLarge.Errorf("in step %q, %s", t.GetStep(), result.GetFailure().GetMessage())))
	}
}

func (s *Scheduler) lose(t *task, w *Worker) {
	s.Lost++
	t.losses++
	switch {
	case t.leases > 0:
	case t.losses < maxLosses:
		t.queue.ready = slices.Insert(t.queue.ready, 0, t)
	default:
		s.abandon(t.queue, resultOf(failure.TaskFailed.Errorf("%d workers vanished while they ran step %q, the last being %s: they may be running out of memory",
			t.losses, t.GetStep(), w.capacity.Name)))
	}
}

// refuseOversized fails a queue whose next task needs more memory than there is.
func (s *Scheduler) refuseOversized(q *Queue) {
	if q.withdrawn || len(q.ready) == 0 {
		return
	}
	t, place, most := q.ready[0], "the largest worker", s.largest
	if t.class == interactive && t.memory > s.ownMemory() { // a worker may have more
		t.class = ordinary
	}
	if t.class != ordinary {
		place, most = "the coordinator", s.ownMemory()
	} else if s.now-q.submitted < q.policy.MemoryWait {
		return
	}
	if most > 0 && t.GetMemory() > most {
		s.abandon(q, resultOf(failure.InputTooLarge.Errorf("step %q needs about %d MiB of memory, and %s has %d MiB for tasks",
			t.GetStep(), t.GetMemory()>>20, place, most>>20)))
	}
}

func (s *Scheduler) abandon(q *Queue, result *nodev1.Result) {
	s.Withdraw(q)
	q.listener.Failed(result)
}

func resultOf(err error) *nodev1.Result { return &nodev1.Result{Failure: failure.Encode(err)} }
