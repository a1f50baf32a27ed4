package worker

import (
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/concord/concord/internal/core/parallel"
)

func TestEachOwnerRunsItsOldestTasksUpToItsShare(t *testing.T) {
	p := &Processors{Cores: 2, Slots: 2}
	ada := []*tenant{p.enter(group{owner: 1}), p.enter(group{owner: 1}), p.enter(group{owner: 1})}
	want := func(open ...bool) {
		t.Helper()
		var got []bool
		for _, task := range p.tenants {
			got = append(got, task.gate.IsOpen())
		}
		if !slices.Equal(got, open) {
			t.Fatalf("the tasks that run are %v, want %v", got, open)
		}
	}
	want(true, true, false)
	bob := p.enter(group{owner: 2})
	want(true, false, false, true)
	p.leave(ada[0])
	want(true, false, true)
	p.leave(bob)
	want(true, true)
	p.enter(group{owner: 1, interactive: true})
	want(true, false, true)
}

func TestAPausedTaskStopsBetweenPiecesAndGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := &Processors{Cores: 2, Slots: 2}
		p.enter(group{owner: 1})
		second, other := p.enter(group{owner: 1}), p.enter(group{owner: 2})
		var pieces atomic.Int32
		go func() { _ = parallel.For(parallel.WithGate(t.Context(), &second.gate), 9, func(int) { pieces.Add(1) }) }()
		synctest.Wait()
		paused := pieces.Load()
		p.leave(other)
		synctest.Wait()
		if paused != 0 || pieces.Load() != 9 {
			t.Errorf("%d pieces were done while it was paused, and %d in all", paused, pieces.Load())
		}
	})
}

func TestTasksShareTheProcessorTimeOfTheirProcess(t *testing.T) {
	const work = 20 * time.Millisecond
	p, start := &Processors{Cores: 2, Slots: 2}, processorTime()
	first, second, waiting := p.enter(group{}), p.enter(group{}), p.enter(group{})
	for busy := processorTime(); processorTime()-busy < work; {
	}
	idle := p.leave(waiting)
	used := p.leave(first) + p.leave(second)
	if whole := processorTime() - start; idle != 0 || used < work-time.Microsecond || used > whole {
		t.Errorf("of %v, two tasks used %v and one that waited %v", whole, used, idle)
	}
}
