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
	Remote     bool // the store is across a network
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
	blobs.keepsChunks = p.Remote && dataSize(a.GetTask()) <= p.Cache.Size()/2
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

func dataSize(task *nodev1.Task) (bytes int64) {
	for _, stored := range task.GetWork().GetDatasets() {
		bytes += plan.StoredSize(stored)
	}
	return bytes
}

// taskBlobs is the plan.Blobs of one task.
type taskBlobs struct {
	blob.Writer
	task        *nodev1.Task
	cache       *blob.Cache
	keepsChunks bool
	damaged     atomic.Pointer[nodev1.Blob]
}

// Get caches what other tasks are likely to read too. Next to the store, a dataset's
// chunks are not worth that, and would only push the rest out of the cache.
func (t *taskBlobs) Get(ctx context.Context, b *nodev1.Blob) ([]byte, error) {
	if t.task.GetSerial() || t.task.GetInteractive() || t.isChunk(b) && !t.keepsChunks {
		return t.GetOnce(ctx, b)
	}
	return t.get(b, func() ([]byte, error) { return t.cache.Read(ctx, t.Keeper, b) })
}

// GetOnce implements plan.Uncached.
func (t *taskBlobs) GetOnce(ctx context.Context, b *nodev1.Blob) ([]byte, error) {
	return t.get(b, func() ([]byte, error) { return t.Keeper.Read(ctx, b) })
}

func (t *taskBlobs) get(b *nodev1.Blob, read func() ([]byte, error)) ([]byte, error) {
	if !t.cache.Has(b) {
		if err := memory.Expect(b.GetSize()); err != nil {
			return nil, err
		}
	}
	data, err := read()
	if failure.Damaged.Is(err) {
		t.damaged.Store(b)
	}
	return data, err
}

func (t *taskBlobs) isChunk(b *nodev1.Blob) bool {
	for _, stored := range t.task.GetWork().GetDatasets() {
		if slices.ContainsFunc(stored.GetChunks(), func(c *nodev1.StoredChunk) bool { return c.GetBlob().GetName() == b.GetName() }) {
			return true
		}
	}
	return false
}

// Load implements plan.Cache.
func (t *taskBlobs) Load(ctx context.Context, key string, load func() (any, int64, error)) (any, error) {
	return t.cache.Load(ctx, key, load)
}
