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
func (l *Leader) Blobs() blob.Keeper { return leaderBlobs{l} }

// InStore reports whether a blob lies in the cluster's store, as those of calls do not.
func InStore(b *nodev1.Blob) bool { return !callKind.Has(blob.Space(b.GetName())) }

// Sweep has garbage looked for soon.
func (l *Leader) Sweep() { l.freed.raise() }

type leaderBlobs struct{ leader *Leader }

func (v leaderBlobs) storeOf(b *nodev1.Blob) (store.Store, error) {
	space := blob.Space(b.GetName())
	if !callKind.Has(space) {
		return v.leader.store(), nil
	}
	found, _ := v.leader.callStores.Load(space)
	if temporary, ok := found.(store.Store); ok {
		return temporary, nil
	}
	return nil, failure.NotFound.Errorf("the call that blob %s belongs to has ended", b.GetName())
}

func (v leaderBlobs) Read(ctx context.Context, b *nodev1.Blob) ([]byte, error) {
	from, err := v.storeOf(b)
	if err != nil {
		return nil, err
	}
	return blob.Read(ctx, from, b)
}

func (v leaderBlobs) Write(ctx context.Context, b *nodev1.Blob, data []byte) error {
	to, err := v.storeOf(b)
	if err != nil {
		return err
	}
	return to.Put(ctx, b.GetName(), data)
}

// Upload returns a writer whose blobs are kept until done is called, and after
// that if a command that names them has been given to Commit.
func (l *Leader) Upload() (writer *blob.Writer, done func()) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	scope := l.volatile.openScope()
	return &blob.Writer{Keeper: l.Blobs(), Scope: scope}, func() {
		l.Peek(func(View) { delete(l.volatile.scopes, scope) })
	}
}

// Hold keeps blobs in the store until ctx ends, even if their record is deleted.
func (v View) Hold(ctx context.Context, blobs []*nodev1.Blob) {
	l := v.leader
	for _, b := range blobs {
		l.volatile.held[b.GetName()]++
	}
	context.AfterFunc(ctx, func() {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		for _, b := range blobs {
			if l.volatile.held[b.GetName()]--; l.volatile.held[b.GetName()] == 0 {
				delete(l.volatile.held, b.GetName())
			}
		}
	})
}

// keepSweeping deletes garbage, and spends at most a tenth of the time on looking for it.
func (l *Leader) keepSweeping() {
	// A cancelled task or a download can outlast the first sweep after a deletion.
	const secondLook = 5 * time.Second
	for rest, due := time.Second, time.Duration(0); l.wait(rest, nil); {
		next := sweepEvery
		if !l.wait(due, l.freed) {
			next = secondLook
		}
		if l.ctx.Err() != nil {
			return
		}
		start := time.Now()
		garbage, err := l.findGarbage()
		rest, due = max(time.Second, 9*time.Since(start)), next
		if err = cmp.Or(err, l.deleteAll(garbage)); err != nil && l.ctx.Err() == nil {
			l.coordinator.config.Logger.Warn("could not delete unused blobs", "error", err)
		}
	}
}

// wait reports whether the time passed before the signal came or the epoch ended.
func (l *Leader) wait(span time.Duration, early signal) bool {
	select {
	case <-time.After(span):
		return true
	case <-early:
	case <-l.ctx.Done():
	}
	return false
}

func (l *Leader) findGarbage() ([]string, error) {
	names, err := l.store().List(l.ctx)
	if err != nil {
		return nil, err
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.volatile.expireUploads(time.Now())
	return l.volatile.garbage(names), nil
}

func (l *Leader) deleteAll(names []string) error {
	deletions, ctx := errgroup.WithContext(l.ctx)
	deletions.SetLimit(deletionsInFlight)
	for i := 0; i < len(names) && ctx.Err() == nil; i++ {
		deletions.Go(func() error { return l.store().Delete(ctx, names[i]) })
	}
	return deletions.Wait()
}

func (r *leaderState) expireUploads(now time.Time) {
	for record := range r.state.Records() {
		d := record.GetDataset()
		idle := min(now.Sub(record.GetCreateTime().AsTime()), now.Sub(d.GetAppendTime().AsTime()))
		if d != nil && !d.GetFinished() && idle > uploadLifetime {
			r.propose(&nodev1.Command{Record: record.GetId(), Change: &nodev1.Command_Delete{Delete: &nodev1.Delete{Kind: string(state.Dataset)}}}, nil)
		}
	}
}
