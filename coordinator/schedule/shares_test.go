package schedule

import (
	"maps"
	"testing"
	"time"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

func TestOwnersGetEqualSharesHoweverManyJobsTheyHave(t *testing.T) {
	s := newScene(t)
	for _, name := range []string{"ada/a", "ada/b", "ada/c", "bob/x"} {
		s.submit(name, make([]int64, 9)...)
	}
	s.join("w", 4, 1)
	s.want("w+a0", "w+x0", "w+b0", "w+x1")
	for _, given := range []string{"w+x0", "w+a0", "w+b0", "w+x1"} {
		s.report(given, nil)
	}
	s.want("x0!", "w+x2", "a0!", "w+c0", "b0!", "w+a1", "x1!", "w+x3")
}

func TestAnOwnerStartsAtOnceOnAWorkerThatAnotherHasFilled(t *testing.T) {
	s := newScene(t)
	s.join("w", 4, 1)
	s.submit("ada/a", make([]int64, 9)...)
	s.submit("ada/b", 0)
	s.want("w+a0", "w+a1", "w+a2", "w+a3")
	s.submit("bob/x", 0, 0, 0)
	s.want("w+x0", "w+x1")
	s.report("w+a0", nil)
	s.report("w+a1", nil)
	s.want("a0!", "a1!") // the worker is back to four tasks
	s.report("w+x0", nil)
	s.report("w+a2", nil)
	s.want("x0!", "w+x2", "a2!", "w+b0")
}

func TestAFreeSlotIsPreferredToSharingABusyWorker(t *testing.T) {
	s := newScene(t)
	s.join("busy", 1, 1)
	s.submit("ada/a", 0)
	s.join("idle", 1, 1)
	s.submit("bob/x", 0)
	s.want("busy+a0", "idle+x0")
}

func TestAShareIsOfSerialSlotsTooAndNeedsMemory(t *testing.T) {
	s := newScene(t)
	s.joinWith(Capacity{Name: "own", SerialSlots: 1, Memory: 100 << 20})
	s.submit("ada/A", 50, 50)
	s.submit("bob/X", 10)
	s.submit("cy/Y", 50)
	s.want("own+A0", "own+X0")
	s.report("own+A0", nil)
	s.want("A0!", "own+Y0")
}

func TestManyOwnersCannotSwampAWorker(t *testing.T) {
	s := newScene(t)
	s.join("w", 1, 1)
	for _, name := range []string{"1/a", "2/b", "3/c", "4/d", "5/e"} {
		s.submit(name, 0)
	}
	s.want("w+a0", "w+b0", "w+c0", "w+d0")
}

func TestAnInteractiveTaskWaitsForNeitherSlotsNorMemoryNorAWorker(t *testing.T) {
	s := newScene(t)
	s.joinWith(Capacity{Name: "own", SerialSlots: 1, Memory: 100 << 20})
	s.submit("A", 100, 100)
	s.submit("i", 40)
	s.want("own+A0", "own+i0")
	s.lack("own+i0", 40)
	s.join("w", 1, 100)
	s.want("w+i0")
}

func TestAnInteractiveTaskThatIsTooLargeForTheLeaderGoesToAWorker(t *testing.T) {
	s := newScene(t)
	s.joinWith(Capacity{Name: "own", SerialSlots: 1, Memory: 100 << 20})
	s.join("w", 1, 200)
	s.submit("i", 150)
	s.Tick(0)
	s.want("w+i0")
}

func TestAWorkerOfAnotherBuildGetsNoTaskAndCanLeave(t *testing.T) {
	s := newScene(t)
	s.joinWith(Capacity{Name: "old", Slots: 1, Memory: 1, Waiting: true})
	if got := s.Waiting(s.submit("a", 0)); got != "no worker of the leader's build is connected" {
		t.Error(got)
	}
	s.Receive(s.named["old"], &nodev1.AttendRequest{Event: &nodev1.AttendRequest_Drain{Drain: true}})
	s.want("old.")
}

func TestTasksCountWithTheirProcessorTimeAndNotHowLongTheyWereLeased(t *testing.T) {
	s := newScene(t)
	s.joinWith(Capacity{Name: "own", Slots: 1, SerialSlots: 1, Memory: 1})
	s.submit("ada/a", 0, 0, 0)
	s.submit("bob/X", 0)
	s.Tick(time.Minute)
	for given, used := range map[string]time.Duration{"own+a0": 3 * time.Second, "own+X0": time.Second} {
		result := &nodev1.Result{Lease: s.given[given], Output: &nodev1.TaskOutput{}, ProcessorNanoseconds: int64(used)}
		s.Receive(s.named["own"], &nodev1.AttendRequest{Event: &nodev1.AttendRequest_Result{Result: result}})
	}
	want := map[string]Usage{"ada/": {Running: 1, Queued: 1, Processor: 3 * time.Second}, "bob/": {Processor: time.Second}}
	if s.WorkerTime != 3*time.Second || s.SerialTime != time.Second || !maps.Equal(s.Usage(), want) {
		t.Errorf("got %+v and %+v", s.Counts, s.Usage())
	}
}
