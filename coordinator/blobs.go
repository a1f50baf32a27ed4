package coordinator

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/failure"
	"github.com/concord/concord/internal/node/store"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

const (
	// Garbage is looked for soon after something is deleted, and this often in any case.
	sweepEvery = 10 * time.Minute
	// uploadLifetime is how long an unfinished dataset may lie idle.
	uploadLifetime    = 24 * time.Hour
	deletionsInFlight = 8
)

// Blobs returns the cluster's blobs, and those of the calls in progress.
func (t *Term) Blobs() blob.Keeper { return vault{t} }

type vault struct{ term *Term }

func (v vault) storeOf(b *nodev1.Blob) (store.Store, error) {
	space := blob.Space(b.GetName())
	if !callKind.Has(space) {
		return v.term.store(), nil
	}
	found, _ := v.term.callStores.Load(space)
	if temporary, ok := found.(store.Store); ok {
		return temporary, nil
	}
	return nil, failure.NotFound.Errorf("the call that blob %s belongs to has ended", b.GetName())
}

func (v vault) Read(ctx context.Context, b *nodev1.Blob) ([]byte, error) {
	from, err := v.storeOf(b)
	if err != nil {
		return nil, err
	}
	return blob.Read(ctx, from, b)
}

func (v vault) Write(ctx context.Context, b *nodev1.Blob, data []byte) error {
	to, err := v.storeOf(b)
	if err != nil {
		return err
	}
	return to.Put(ctx, b.GetName(), data)
}

// Upload returns a writer whose blobs are kept until done is called, and after
// that if a command that names them has been given to Commit.
func (t *Term) Upload() (writer *blob.Writer, done func()) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	scope := t.reign.openScope()
	return &blob.Writer{Keeper: t.Blobs(), Scope: scope}, func() {
		t.Peek(func(View) { delete(t.reign.scopes, scope) })
	}
}

// Hold keeps blobs in the store until ctx ends, even if their record is deleted.
func (v View) Hold(ctx context.Context, blobs []*nodev1.Blob) {
	t := v.term
	for _, b := range blobs {
		t.reign.held[b.GetName()]++
	}
	context.AfterFunc(ctx, func() {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		for _, b := range blobs {
			if t.reign.held[b.GetName()]--; t.reign.held[b.GetName()] == 0 {
				delete(t.reign.held, b.GetName())
			}
		}
	})
}

// keepSweeping deletes garbage, and spends at most a tenth of the time on looking for it.
func (t *Term) keepSweeping() {
	// A cancelled task or a download can outlast the first sweep after a deletion.
	const secondLook = 5 * time.Second
	for rest, due := time.Second, time.Duration(0); t.wait(rest, nil); {
		next := sweepEvery
		if !t.wait(due, t.freed) {
			next = secondLook
		}
		if t.ctx.Err() != nil {
			return
		}
		start := time.Now()
		garbage, err := t.findGarbage()
		rest, due = max(time.Second, 9*time.Since(start)), next
		if err = cmp.Or(err, t.deleteAll(garbage)); err != nil && t.ctx.Err() == nil {
			t.coordinator.config.Logger.Warn("could not delete unused blobs", "error", err)
		}
	}
}

// wait reports whether the time passed before the signal came or the term ended.
func (t *Term) wait(span time.Duration, early signal) bool {
	select {
	case <-time.After(span):
		return true
	case <-early:
	case <-t.ctx.Done():
	}
	return false
}

func (t *Term) findGarbage() ([]string, error) {
	names, err := t.store().List(t.ctx)
	if err != nil {
		return nil, err
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.reign.expireUploads(time.Now())
	return t.reign.garbage(names), nil
}

func (t *Term) deleteAll(names []string) error {
	deletions, ctx := errgroup.WithContext(t.ctx)
	deletions.SetLimit(deletionsInFlight)
	for i := 0; i < len(names) && ctx.Err() == nil; i++ {
		deletions.Go(func() error { return t.store().Delete(ctx, names[i]) })
	}
	return deletions.Wait()
}

func (r *reign) expireUploads(now time.Time) {
	for record := range r.state.Records() {
		d := record.GetDataset()
		idle := min(now.Sub(record.GetCreateTime().AsTime()), now.Sub(d.GetAppendTime().AsTime()))
		if d != nil && !d.GetFinished() && idle > uploadLifetime {
			r.propose(&nodev1.Command{Record: record.GetId(), Change: &nodev1.Command_Delete{Delete: &nodev1.Delete{Kind: string(state.Dataset)}}}, nil)
		}
	}
}
