package memory

import (
	"context"
	"flag"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"testing"
	"time"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/job"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/store"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	"github.com/concord/concord/server"
)

var (
	first    = flag.Int("first", 0, "the seed of the first drawn job")
	draws    = flag.Int("draws", 13, "how many jobs and streams to draw; each 13 have every kind")
	patience = flag.Duration("patience", 2*time.Second, "how long each may run")
)

const (
	token        = "the-token-of-the-tests"
	mib          = 1 << 20
	serverMemory = 512 * mib
)

func TestTasksKeepToTheirEstimates(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector changes what is allocated")
	}
	defer memory.SetLimit(memory.SetLimit(serverMemory))
	defer debug.SetGCPercent(debug.SetGCPercent(20)) // the live heap is known only after a collection
	onDisk := store.NewTemporary(0)
	defer onDisk.Close()
	s := &scale{t: t, store: onDisk}
	listening, stopped := make(chan string), make(chan error)
	config := server.Config{
		Data: t.TempDir(), Listen: "127.0.0.1:0", Token: token, Store: s.store, Memory: serverMemory,
		Engine: server.Engine{Check: job.Check, Plan: job.Advance, Execute: s.execute}, Listening: func(address string) { listening <- address },
	}
	go func() { stopped <- server.Serve(t.Context(), config) }()
	t.Cleanup(func() { check(t, <-stopped) })
	c := connect(t, <-listening)

	ends := map[string]int{}
	for seed := *first; seed < *first+*draws; seed++ {
		w := draw(seed)
		s.begin(w.name)
		end, err := w.try(t.Context(), c, *patience)
		if ends[end]++; end == "" {
			t.Errorf("%s: %v", w.name, err)
		}
		t.Log(w.name, "→", end, err)
	}
	s.begin("")
	t.Log(ends, "with", s.weighed, "tasks")
	if s.weighed == 0 {
		t.Error("no task was weighed")
	}
}

// scale runs one task at a time, and weighs what it adds to the live heap.
type scale struct {
	t       *testing.T
	store   store.Store
	mutex   sync.Mutex
	work    string
	steps   map[string]int // how many tasks of each have been seen for this work
	weighed int
}

func (s *scale) begin(work string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.work, s.steps = work, map[string]int{}
}

func (s *scale) execute(ctx context.Context, blobs plan.Blobs, task *nodev1.Task) (*nodev1.TaskOutput, error) {
	// The slack is for what any task takes, and for what else the process does meanwhile.
	const slack, tasksOfAStep, tries = 12 * mib, 4, 3
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.steps[task.GetStep()]++; s.steps[task.GetStep()] > tasksOfAStep || ctx.Err() != nil {
		return job.Execute(ctx, blobs, task)
	}
	s.weighed++
	estimate := task.GetMemory() + task.GetExtraMemory()
	for try := 1; ; try++ { // a collection that is slow counts some garbage
		var output *nodev1.TaskOutput
		var err error
		peak := weigh(func() { output, err = job.Execute(ctx, uncached{blobs, s.store}, task) })
		if short, ok := memory.Refused(err); ok {
			peak = max(peak, short.Need)
		}
		if peak <= estimate+slack {
			return output, err
		}
		if try == tries || ctx.Err() != nil {
			s.t.Errorf("step %s took %d MiB, and its estimate is %d + %d: %s", task.GetStep(), peak/mib, task.GetMemory()/mib, task.GetExtraMemory()/mib, s.work)
			s.steps[task.GetStep()] = tasksOfAStep
			return output, err
		}
	}
}

// weigh returns the most that the live heap grows by while do runs.
func weigh(do func()) (peak int64) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	live := func() int64 {
		metrics.Read(sample)
		return int64(sample[0].Value.Uint64())
	}
	runtime.GC()
	before, ended := live(), make(chan struct{})
	go func() {
		defer close(ended)
		do()
	}()
	for ticks := time.Tick(time.Millisecond); ; {
		select {
		case <-ticks:
			peak = max(peak, live()-before)
		case <-ended:
			return max(peak, live()-before)
		}
	}
}

// uncached makes each task read its own copy of a stored blob, so that it is weighed with it.
type uncached struct {
	plan.Blobs
	store store.Store
}

func (u uncached) Get(ctx context.Context, b *nodev1.Blob) ([]byte, error) {
	if data, err := blob.Read(ctx, u.store, b); err == nil {
		return data, nil
	}
	return u.Blobs.Get(ctx, b) // it is a refit's
}

func connect(t *testing.T, address string) *client.Client {
	c, err := client.Connect(client.Options{Servers: []string{address}, Token: token, Patience: 20 * time.Second})
	check(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
