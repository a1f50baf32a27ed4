package worker

import (
	"slices"
	"sync"
	"time"

	"github.com/concord/concord/internal/core/parallel"
)

// Processors shares a process's cores equally between the owners of its tasks, and measures what each task uses.
// While several owners have tasks here, each runs its oldest ⌈Cores / owners⌉, and the others pause.
type Processors struct {
	Cores int
	Slots int // the most tasks that an owner who is alone runs at once

	mutex    sync.Mutex
	tenants  []*tenant     // oldest first
	measured time.Duration // the process's processor time when the tenants were last charged
}

// tenant is a task that computes, or waits to.
type tenant struct {
	group group
	gate  parallel.Gate
	used  time.Duration
}

// group is tasks that get one share. An owner's interactive tasks do not wait behind its others.
type group struct {
	owner       int32
	interactive bool
}

// enter adds a task, which may begin once its gate is open.
func (p *Processors) enter(g group) *tenant {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.charge()
	t := &tenant{group: g}
	p.tenants = append(p.tenants, t)
	p.setGates()
	return t
}

// leave removes a task, and returns its processor time.
func (p *Processors) leave(t *tenant) time.Duration {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.charge()
	p.tenants = slices.DeleteFunc(p.tenants, func(other *tenant) bool { return other == t })
	p.setGates()
	return t.used
}

func (p *Processors) setGates() {
	running := map[group]int{}
	for _, t := range p.tenants {
		running[t.group] = 0
	}
	share := p.Slots
	if groups := len(running); groups > 1 {
		share = (p.Cores + groups - 1) / groups
	}
	for _, t := range p.tenants {
		running[t.group]++
		t.gate.Set(running[t.group] <= share)
	}
}

// charge divides the processor time since the last call equally between the tasks that have run meanwhile.
// Go does not measure it for a goroutine. The tasks' times thus add up to the process's while it has any.
func (p *Processors) charge() {
	now := processorTime()
	running := slices.DeleteFunc(slices.Clone(p.tenants), func(t *tenant) bool { return !t.gate.IsOpen() })
	for _, t := range running {
		t.used += (now - p.measured) / time.Duration(len(running))
	}
	p.measured = now
}
