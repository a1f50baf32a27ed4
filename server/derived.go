package server

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/job"
	"github.com/concord/concord/internal/node/blob"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// readerTurn is how long a read keeps its memory, at least, while others wait for it.
const readerTurn = 500 * time.Millisecond

var errGaveWay = errors.New("the read has given up its memory")

// derivedRead sends an output that is computed as it is read. The reader sets the pace, so
// while others wait for memory the read gives up its own, and later starts again where it was.
type derivedRead struct {
	call
	*nodev1.Derivation
	send    func(*concordv1.ResultChunk) error
	next    int        // the chunk to send
	sending chan error // the end of the send that is under way, or nil
}

// run calls beat while it waits for memory.
func (r *derivedRead) run(ctx context.Context, beat func() error) error {
	memory := r.GetMemory() + int64(parallel.Cores())*r.GetThreadMemory()
	beatIfFree := func() error {
		if r.sending != nil { // the reader has that to read first
			return nil
		}
		return beat()
	}
	for r.next < int(r.GetChunks()) {
		err := r.WithMemory(ctx, memory, beatIfFree, r.derive)
		if r.sending != nil { // the memory is released, so a slow reader holds up nobody
			err = cmp.Or(<-r.sending, err)
			r.sending = nil
		}
		if !errors.Is(err, errGaveWay) {
			return err
		}
	}
	return nil
}

func (r *derivedRead) derive(ctx context.Context) error {
	turns := time.NewTicker(readerTurn)
	defer turns.Stop()
	if r.sending != nil {
		return errGaveWay
	}
	return job.Derive(ctx, readOnly{r.Blobs()}, r.Derivation, r.next, func(chunk *concordv1.ResultChunk) error {
		sent := make(chan error, 1)
		go func() { sent <- r.send(chunk) }()
		r.sending = sent
		r.next++
		return r.finishSend(ctx, turns.C)
	})
}

// finishSend waits for the send that is under way, but gives way at the end of a turn if others wait for memory.
func (r *derivedRead) finishSend(ctx context.Context, turns <-chan time.Time) error {
	for {
		select {
		case err := <-r.sending:
			r.sending = nil
			return err
		case <-turns:
			wanted := false
			r.Peek(func(v coordinator.View) { wanted = v.Scheduler().MemoryWanted() })
			if wanted {
				return errGaveWay
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// readOnly is the plan.Blobs of a derivation.
type readOnly struct{ keeper blob.Keeper }

func (r readOnly) Get(ctx context.Context, b *nodev1.Blob) ([]byte, error) {
	return r.keeper.Read(ctx, b)
}

func (readOnly) Put(context.Context, []byte) (*nodev1.Blob, error) { return nil, errors.ErrUnsupported }
