package schedule

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// scene is a scheduler whose effects are written down: "w+a0" gives task 0 of
// queue a to worker w, "w-a0" cancels it, "w." dismisses w, and "a0!" has finished.
type scene struct {
	Scheduler
	t       *testing.T
	effects []string
	named   map[string]*Worker
	given   map[string]uint64 // leases, by "w+a0"
	tasks   map[uint64]string
}

func newScene(t *testing.T) *scene {
	return &scene{t: t, named: map[string]*Worker{}, given: map[string]uint64{}, tasks: map[uint64]string{}}
}

func (s *scene) join(name string, slots int, memory int64) {
	s.joinWith(Capacity{Name: name, Slots: slots, Memory: memory << 20})
}

func (s *scene) joinWith(c Capacity) {
	s.named[c.Name] = s.Join(c, func(order *nodev1.AttendResponse) {
		effect := c.Name + "."
		if a := order.GetAssignment(); a != nil {
			effect = c.Name + "+" + a.GetTask().GetStep()
			s.given[effect], s.tasks[a.GetLease()] = a.GetLease(), a.GetTask().GetStep()
		} else if order.GetCancel() != 0 {
			effect = c.Name + "-" + s.tasks[order.GetCancel()]
		}
		s.effects = append(s.effects, effect)
	})
}

type listener struct {
	*scene
	name string
}

func (o listener) Finished(index int, _ *nodev1.TaskOutput) {
	o.effects = append(o.effects, fmt.Sprint(o.name, index, "!"))
}

func (o listener) Failed(result *nodev1.Result) {
	o.effects = append(o.effects, o.name+":"+result.GetFailure().GetReason())
}

// submit queues tasks that need the given MiB. Those of a queue with a capital name are serial, and those
// of "i" are interactive. The name may follow an owner's, as in "ada/a".
func (s *scene) submit(name string, memory ...int64) *Queue {
	owner, name := path.Split(name)
	var tasks []*nodev1.Task
	for i, m := range memory {
		tasks = append(tasks, &nodev1.Task{Step: fmt.Sprint(name, i), Memory: m << 20, Serial: name == strings.ToUpper(name), Interactive: name == "i"})
	}
	return s.Submit(listener{s, name}, Policy{Owner: owner, Attempts: 3, MemoryWait: time.Minute}, tasks)
}

func (s *scene) report(given string, err error) {
	result := &nodev1.Result{Output: &nodev1.TaskOutput{}}
	if err != nil {
		result = resultOf(err)
	}
	name, _, _ := strings.Cut(given, "+")
	result.Lease = s.given[given]
	s.Receive(s.named[name], &nodev1.AttendRequest{Event: &nodev1.AttendRequest_Result{Result: result}})
}

// want checks the effects since the last call.
func (s *scene) want(effects ...string) {
	s.t.Helper()
	if !slices.Equal(s.effects, effects) {
		s.t.Fatalf("got %q, want %q", s.effects, effects)
	}
	s.effects = nil
}

var errBroken = errors.New("broken")

func TestJobsGetEqualShares(t *testing.T) {
	s := newScene(t)
	s.join("v", 2, 1)
	s.join("w", 2, 1)
	s.submit("a", make([]int64, 9)...)
	s.want("v+a0", "w+a1", "v+a2", "w+a3")
	s.submit("b", make([]int64, 9)...)
	for _, given := range []string{"v+a0", "w+a1", "v+a2", "v+b0"} {
		s.report(given, nil)
	}
	s.want("a0!", "v+b0", "a1!", "w+b1", "a2!", "v+a4", "b0!", "v+b2")
}

func TestJobsTakeTurnsOnOneSlot(t *testing.T) {
	s := newScene(t)
	s.submit("a", 0, 0)
	s.submit("b", 0, 0)
	s.join("w", 1, 1)
	s.report("w+a0", nil)
	s.report("w+b0", nil)
	s.want("w+a0", "a0!", "w+b0", "b0!", "w+a1")
}

func TestLargeTaskWaitsForMemoryAndOnlySmallOnesPassIt(t *testing.T) {
	s := newScene(t)
	s.join("w", 9, 128)
	s.submit("a", 60, 60, 60)
	s.submit("b", 100)
	s.report("w+a0", nil)
	s.want("w+a0", "w+a1", "a0!")
	s.submit("c", 2)
	s.report("w+a1", nil)
	s.want("w+c0", "a1!", "w+b0")
}

func TestSerialTasksStayOnTheCoordinator(t *testing.T) {
	s := newScene(t)
	s.join("w", 1, 999)
	s.joinWith(Capacity{Name: "own", SerialSlots: 1, Memory: 10 << 20})
	s.submit("A", 10)
	s.submit("B", 11)
	s.submit("c", 0, 0)
	s.Tick(0)
	s.want("own+A0", "w+c0", "B:INPUT_TOO_LARGE")
}

func TestOversizedTaskWaitsAWhileForALargerWorker(t *testing.T) {
	s := newScene(t)
	q := s.submit("a", 20)
	s.submit("b", 40)
	s.Tick(time.Second)
	if got := s.Waiting(q); got != "no worker is connected" {
		t.Error(got)
	}
	s.join("small", 1, 10)
	s.Tick(59 * time.Second)
	if got := s.Waiting(q); got != "no worker has enough memory" {
		t.Error(got)
	}
	s.join("large", 1, 30)
	s.want("large+a0")
	s.Tick(time.Minute)
	s.want("b:INPUT_TOO_LARGE")
}

func TestFailuresBackOffAndThenFailTheQueue(t *testing.T) {
	s := newScene(t)
	s.join("w", 2, 1)
	s.submit("a", 0, 0)
	s.want("w+a0", "w+a1")
	for _, due := range []time.Duration{firstBackoff, 3 * firstBackoff} {
		s.report("w+a0", errBroken)
		s.Tick(due - 1)
		s.want()
		s.Tick(due)
		s.want("w+a0")
	}
	s.report("w+a0", errBroken)
	s.report("w+a1", nil)
	s.want("w-a1", "a:TASK_FAILED")
}

func TestSomeFailuresKeepTheirReason(t *testing.T) {
	s := newScene(t)
	s.join("w", 1, 1)
	s.submit("a", 0)
	s.report("w+a0", fault.TooLargef("at once"))
	s.want("w+a0", "a:INPUT_TOO_LARGE")
	s.submit("b", 0)
	for i := range 3 {
		s.report("w+b0", failure.StoreFull.Errorf("in the end"))
		s.Tick(time.Duration(i+1) * time.Second)
	}
	s.want("w+b0", "w+b0", "w+b0", "b:STORE_FULL")
}

func TestBrokenWorkerCannotFailAJob(t *testing.T) {
	s := newScene(t)
	s.join("bad", 1, 1)
	s.join("good", 1, 1)
	s.submit("a", 0, 0)
	s.report("bad+a0", errBroken)
	s.Tick(time.Second)
	s.want("bad+a0", "good+a1")
	s.report("good+a1", nil)
	s.want("a1!", "good+a0")
}

func TestOutputMayNameOnlyItsOwnBlobs(t *testing.T) {
	s := newScene(t)
	s.join("w", 1, 1)
	s.submit("a", 0)
	foreign := map[string]*nodev1.Blobs{"out": {Blobs: []*nodev1.Blob{{Name: "other.t1.1"}}}}
	result := &nodev1.Result{Lease: s.given["w+a0"], Output: &nodev1.TaskOutput{Blobs: foreign}}
	s.Receive(s.named["w"], &nodev1.AttendRequest{Event: &nodev1.AttendRequest_Result{Result: result}})
	s.Tick(time.Second)
	s.want("w+a0", "w+a0")
}

func TestStragglerGetsASecondCopyAndCountsOnce(t *testing.T) {
	s := newScene(t)
	s.join("slow", 1, 1)
	s.join("fast", 1, 1)
	s.join("idle", 1, 1)
	s.submit("a", 0, 0)
	s.Tick(3 * time.Second)
	s.report("fast+a1", nil)
	s.Tick(6 * time.Second)
	s.want("slow+a0", "fast+a1", "a1!")
	s.Tick(7 * time.Second)
	s.Tick(time.Hour)
	s.report("fast+a0", nil)
	s.report("slow+a0", nil)
	s.want("fast+a0", "slow-a0", "a0!")
}

func TestTaskThatKillsItsWorkersFailsInTheEnd(t *testing.T) {
	s := newScene(t)
	s.submit("a", 0)
	for range maxLosses {
		s.join("w", 1, 1)
		s.want("w+a0")
		s.Leave(s.named["w"])
	}
	s.want("a:TASK_FAILED")
}

func TestSlotIsUsedWhileEarlierTasksWaitForTheStore(t *testing.T) {
	s := newScene(t)
	s.join("w", 1, 1)
	s.submit("a", make([]int64, 9)...)
	for i := range 2 * LeasesPerSlot {
		s.Receive(s.named["w"], &nodev1.AttendRequest{Event: &nodev1.AttendRequest_Computed{Computed: s.given[fmt.Sprint("w+a", i/2)]}})
	}
	s.want("w+a0", "w+a1", "w+a2", "w+a3")
	s.report("w+a1", nil)
	s.report("w+a0", nil)
	s.want("a1!", "w+a4", "a0!")
}

func TestOnlyShortTasksWithManyBehindThemAreSentAhead(t *testing.T) {
	for took, want := range map[time.Duration][]string{0: {"w+a0", "a0!", "w+a1", "w+a2"}, shortTask: {"w+a0", "a0!", "w+a1"}} {
		s := newScene(t)
		s.joinWith(Capacity{Name: "w", Slots: 1, Memory: 1, Remote: true})
		s.submit("a", 0, 0, 0, 0)
		s.Tick(took)
		s.report("w+a0", nil)
		s.want(want...)
		if s.report("w+a1", nil); took == 0 {
			s.want("a1!")
		}
	}
}

func TestCancelledTaskHoldsItsSlotUntilItStops(t *testing.T) {
	s := newScene(t)
	s.join("w", 1, 1)
	s.Withdraw(s.submit("a", 0))
	s.submit("b", 0, 0)
	s.want("w+a0", "w-a0")
	s.report("w+a0", nil)
	s.Receive(s.named["w"], &nodev1.AttendRequest{Event: &nodev1.AttendRequest_Drain{Drain: true}})
	s.report("w+b0", nil)
	s.want("w+b0", "b0!", "w.")
}

func TestAReservationTakesItsTurnForMemoryButNoSlot(t *testing.T) {
	s := newScene(t)
	s.joinWith(Capacity{Name: "own", SerialSlots: 1, Memory: 100 << 20})
	reserve := func(name string, memory int64) func() {
		return s.Reserve(memory<<20, func() { s.effects = append(s.effects, name) })
	}
	s.submit("A", 50)
	first, second := reserve("first", 40), reserve("second", 40)
	s.want("own+A0", "first")
	s.submit("B", 30)
	s.report("own+A0", nil)
	s.want("A0!", "second")
	first()
	s.want("own+B0")
	abandoned := reserve("abandoned", 90)
	reserve("all", 1000)
	abandoned()
	second()
	s.want()
	s.report("own+B0", nil)
	s.want("B0!", "all")
}

// lack reports that a task was refused an array of so many MiB.
func (s *scene) lack(given string, memory int64) {
	name, _, _ := strings.Cut(given, "+")
	result := resultOf(fault.TooLargef("no room"))
	result.Lease, result.Lacked = s.given[given], new(memory<<20)
	s.Receive(s.named[name], &nodev1.AttendRequest{Event: &nodev1.AttendRequest_Result{Result: result}})
}

func TestATaskThatRunsShortIsBlamedOnlyAloneOnTheLargestWorker(t *testing.T) {
	s := newScene(t)
	s.join("v", 2, 100)
	s.submit("a", 10)
	s.submit("b", 10)
	s.want("v+a0", "v+b0")
	s.lack("v+a0", 50)
	s.want()
	s.lack("v+b0", 0)
	s.want("v+a0")
	s.report("v+a0", nil)
	s.want("a0!", "v+b0")
	s.join("w", 1, 200)
	s.lack("v+b0", 0)
	s.want("w+b0")
	s.lack("w+b0", 0)
	s.want("b:INPUT_TOO_LARGE")

	s.submit("c", 10)
	s.lack("v+c0", 201)
	s.want("v+c0", "c:INPUT_TOO_LARGE")
}

func TestExtraMemoryIsSetAsideButRefusesNothing(t *testing.T) {
	s := newScene(t)
	s.join("w", 2, 100)
	s.Submit(listener{s, "a"}, Policy{}, []*nodev1.Task{{Step: "a0", Memory: 10 << 20, ExtraMemory: 500 << 20}})
	s.submit("b", 10)
	s.want("w+a0")
	s.report("w+a0", nil)
	s.want("a0!", "w+b0")
}

func TestATaskIsNotBlamedForACrowdedWorker(t *testing.T) {
	s := newScene(t)
	s.join("w", 1, 100)
	s.submit("a", 100)
	for attempt := range 3 {
		s.want("w+a0")
		result := resultOf(fault.TooLargef("no room"))
		result.Lease, result.Lacked, result.Crowded = s.given["w+a0"], new(int64(0)), true
		s.Receive(s.named["w"], &nodev1.AttendRequest{Event: &nodev1.AttendRequest_Result{Result: result}})
		s.Tick(time.Duration(attempt+1) * time.Second)
	}
	s.want("a:LIMIT_REACHED")
}
