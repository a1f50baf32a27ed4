package worker

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/concord/concord/internal/node/blob"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// writesInFlight is how many blobs of one task may be on their way to the store.
const writesInFlight = 8

// writeBehind lets a task go on, and its slot pass to the next, while its blobs
// cross the network and reach the disk.
type writeBehind struct {
	keeper  blob.Keeper
	ctx     context.Context // ends with the task, or at the first write that fails
	writes  *errgroup.Group
	pending sync.Map // bytes, by name
}

func newWriteBehind(ctx context.Context, keeper blob.Keeper) *writeBehind {
	w := &writeBehind{keeper: keeper}
	w.writes, w.ctx = errgroup.WithContext(ctx)
	w.writes.SetLimit(writesInFlight)
	return w
}

func (w *writeBehind) Write(_ context.Context, b *nodev1.Blob, data []byte) error {
	w.pending.Store(b.GetName(), data)
	w.writes.Go(func() error {
		err := w.keeper.Write(w.ctx, b, data)
		if err == nil {
			w.pending.Delete(b.GetName())
		}
		return err
	})
	return context.Cause(w.ctx)
}

func (w *writeBehind) Read(ctx context.Context, b *nodev1.Blob) ([]byte, error) {
	found, _ := w.pending.Load(b.GetName())
	if data, ok := found.([]byte); ok {
		return data, nil
	}
	return w.keeper.Read(ctx, b)
}

// wait returns once every blob is durable.
func (w *writeBehind) wait() error { return w.writes.Wait() }
