package worker

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// Execute is job.Execute.
type Execute func(ctx context.Context, blobs plan.Blobs, task *nodev1.Task) (*nodev1.TaskOutput, error)

// Pool runs the tasks that one leader assigns.
type Pool struct {
	Execute    Execute
	Blobs      blob.Keeper
	Cache      *blob.Cache
	Processors *Processors
	// Send passes a message to the leader. It is called from the tasks' goroutines.
	Send func(*nodev1.AttendRequest)

	cancels sync.Map // of the running tasks, by lease
}

// Handle starts or cancels a task, without blocking. Tasks also end with ctx.
func (p *Pool) Handle(ctx context.Context, order *nodev1.AttendResponse) {
	if a := order.GetAssignment(); a != nil {
		ctx, cancel := context.WithCancel(ctx)
		p.cancels.Store(a.GetLease(), cancel)
		go func() {
			result := p.run(ctx, a)
			p.cancels.Delete(a.GetLease())
			cancel()
			p.Send(&nodev1.AttendRequest{Event: &nodev1.AttendRequest_Result{Result: result}})
		}()
	}
	found, _ := p.cancels.Load(order.GetCancel())
	if cancel, ok := found.(context.CancelFunc); ok {
		cancel()
	}
}

func (p *Pool) run(ctx context.Context, a *nodev1.Assignment) *nodev1.Result {
	behind := newWriteBehind(ctx, p.Blobs)
	blobs := &taskBlobs{Writer: blob.Writer{Keeper: behind, Scope: a.GetScope()}, task: a.GetTask(), cache: p.Cache}
	output, processor, err := p.execute(ctx, blobs, a)
	if err == nil {
		p.Send(&nodev1.AttendRequest{Event: &nodev1.AttendRequest_Computed{Computed: a.GetLease()}})
	}
	err = cmp.Or(behind.wait(), err)
	if err == nil {
		return &nodev1.Result{Lease: a.GetLease(), Output: output, ProcessorNanoseconds: int64(processor)}
	}
	result := &nodev1.Result{Lease: a.GetLease(), Failure: failure.Encode(err), Damaged: blobs.damaged.Load().GetName(), ProcessorNanoseconds: int64(processor)}
	if short, ok := memory.Refused(err); ok {
		result.Lacked, result.Crowded = &short.Need, memory.Crowded()
	}
	return result
}

// execute runs a task within its owner's share of the processors.
func (p *Pool) execute(ctx context.Context, blobs plan.Blobs, a *nodev1.Assignment) (output *nodev1.TaskOutput, processor time.Duration, err error) {
	t := p.Processors.enter(group{a.GetOwner(), a.GetTask().GetInteractive()})
	if err = t.gate.Pass(ctx); err == nil {
		output, err = p.Execute(parallel.WithGate(ctx, &t.gate), blobs, a.GetTask())
	}
	return output, p.Processors.leave(t), err
}

// taskBlobs is the plan.Blobs of one task.
type taskBlobs struct {
	blob.Writer
	task    *nodev1.Task
	cache   *blob.Cache
	damaged atomic.Pointer[nodev1.Blob]
}

func (t *taskBlobs) Get(ctx context.Context, b *nodev1.Blob) (data []byte, err error) {
	if !t.cache.Has(b) {
		if err := memory.Expect(b.GetSize()); err != nil {
			return nil, err
		}
	}
	if t.shared(b) {
		data, err = t.cache.Read(ctx, t.Keeper, b)
	} else {
		data, err = t.Keeper.Read(ctx, b)
	}
	if failure.Damaged.Is(err) {
		t.damaged.Store(b)
	}
	return data, err
}

// shared reports whether other tasks are likely to read a blob too. A dataset's
// chunks pass once, and would only push those out of the cache.
func (t *taskBlobs) shared(b *nodev1.Blob) bool {
	if t.task.GetSerial() || t.task.GetInteractive() {
		return false
	}
	for _, stored := range t.task.GetWork().GetDatasets() {
		if slices.ContainsFunc(stored.GetChunks(), func(c *nodev1.StoredChunk) bool { return c.GetBlob().GetName() == b.GetName() }) {
			return false
		}
	}
	return true
}

// Load implements plan.Cache.
func (t *taskBlobs) Load(ctx context.Context, key string, load func() (any, int64, error)) (any, error) {
	return t.cache.Load(ctx, key, load)
}
