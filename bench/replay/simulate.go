//go:build unix

package main

import (
	"cmp"
	"log"
	"slices"
	"time"

	"github.com/concord/concord/coordinator/schedule"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// simulation is a scheduler whose workers only let time pass.
type simulation struct {
	schedule.Scheduler
	round
	now     time.Duration
	running []attempt
	left    int // tasks
}

type attempt struct {
	worker *schedule.Worker
	lease  uint64
	end    time.Duration
}

// simulate returns how long a round takes on a coordinator without a worker, and so many workers. Each has one thread.
func simulate(r round, workers int) time.Duration {
	const memory = 8 << 30
	s := &simulation{round: r, left: len(r.tasks)}
	s.join(schedule.Capacity{SerialSlots: 1, Memory: memory})
	for range workers {
		s.join(schedule.Capacity{Slots: 1, Memory: memory, Remote: true})
	}
	s.Submit(s, schedule.Policy{Attempts: 1}, r.tasks)
	for s.left > 0 {
		slices.SortStableFunc(s.running, func(a, b attempt) int { return cmp.Compare(a.end, b.end) })
		first := s.running[0]
		s.running, s.now = s.running[1:], first.end
		s.Tick(s.now)
		result := &nodev1.Result{Lease: first.lease, Output: &nodev1.TaskOutput{}}
		s.Receive(first.worker, &nodev1.AttendRequest{Event: &nodev1.AttendRequest_Result{Result: result}})
	}
	return s.now
}

// join adds a worker that does its tasks in turn.
func (s *simulation) join(capacity schedule.Capacity) {
	var worker *schedule.Worker
	var busyUntil time.Duration
	worker = s.Join(capacity, func(order *nodev1.AttendResponse) {
		if a := order.GetAssignment(); a != nil {
			busyUntil = max(busyUntil, s.now) + s.times[slices.Index(s.tasks, a.GetTask())]
			s.running = append(s.running, attempt{worker, a.GetLease(), busyUntil})
		}
	})
}

// Finished implements schedule.Listener.
func (s *simulation) Finished(int, *nodev1.TaskOutput) { s.left-- }

// Failed implements schedule.Listener.
func (*simulation) Failed(result *nodev1.Result) { log.Fatal(result.GetFailure().GetMessage()) }
