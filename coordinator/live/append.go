package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"time"

	"golang.org/x/sync/semaphore"
	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const (
	// A batch up to this size travels in the log itself, and so waits for one write, not two.
	inlineBytes = 16 << 10
	// A call has at most so many batches on their way to the log, and so many bytes
	// without a final response, where each batch counts for at least minBatchBytes.
	batchesInFlight             = 16
	maxOpenBytes, minBatchBytes = 64 << 20, 16 << 10
)

// openBytes leaves room for many calls where memory is short.
func (h *Hub) openBytes() int64 { return min(maxOpenBytes, max(1<<20, h.config.Memory/32)) }

// call is one AppendItems. One goroutine checks and labels the batches, one for each
// batch stores it, and the handler's own responds.
type call struct {
	*Stream
	producer  string
	declared  *dataset.Schema // the sender's, until it has been found to be the stream's
	paced     bool
	skipping  bool        // bad rows
	numbering *rowNumbers // nil until a batch has a row_sequence
	room      *semaphore.Weighted
	admitted  chan *batch // closed once the sender has closed its side
}

// batch is a request on its way to its final response.
type batch struct {
	sequence int64
	weight   int64 // what it holds of the call's room
	numbered bool  // it has a row_sequence
	skipped  []*concordv1.SkippedRow
	chunk    *dataset.Chunk // the rows that get labels
	repeated int            // how many of them, from the first on, the stream has had before
	data     []byte         // the others, encoded
	receipt  *nodev1.Receipt
	version  int64 // that has labelled it, or 0
	labels   *concordv1.Labels

	proposed chan struct{} // closed once it has its place in the order of commands, or is refused
	settled  chan struct{} // closed once placed or refusal is set
	placed   state.Placement
	refusal  error
}

// added returns how many items the batch brings.
func (b *batch) added() int { return b.chunk.Rows - b.repeated }

// Append serves an AppendItems call, of which the first message has been received.
func (s *Stream) Append(ctx context.Context, first *concordv1.AppendItemsRequest, rpc concordv1.StreamService_AppendItemsServer) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	c := &call{
		Stream: s, producer: first.GetProducer(), paced: first.GetPace(), skipping: first.GetSkipBadRows(),
		room: semaphore.NewWeighted(s.openBytes()), admitted: make(chan *batch, batchesInFlight),
	}
	if len(first.GetSchema().GetColumns()) > 0 {
		c.declared, first.Schema = wire.DecodeSchema(first.GetSchema()), nil
	}
	go func() {
		defer func() {
			if p := recover(); p != nil {
				s.logger.Error("a batch caused a panic", "panic", p, "stack", string(debug.Stack()))
				abort(fmt.Errorf("the server failed: %v", p))
			}
		}()
		if err := c.receive(ctx, abort, first, rpc); !errors.Is(err, io.EOF) {
			abort(err)
			return
		}
		close(c.admitted)
	}()
	return c.respond(ctx, rpc.Send)
}

// receive returns io.EOF once the sender has closed.
func (c *call) receive(ctx context.Context, abort func(error), request *concordv1.AppendItemsRequest, rpc concordv1.StreamService_AppendItemsServer) (err error) {
	turn := make(chan struct{})
	close(turn)
	for ; err == nil; request, err = rpc.Recv() {
		if request.GetRows() == nil {
			continue
		}
		b := &batch{
			sequence: request.GetSequence(), numbered: request.RowSequence != nil, weight: min(max(int64(proto.Size(request)), minBatchBytes), c.openBytes()),
			proposed: make(chan struct{}), settled: make(chan struct{}),
		}
		if err := errors.Join(c.room.Acquire(ctx, b.weight), c.keepPace(ctx), c.seal(ctx)); err != nil {
			return err
		}
		if b.numbered && c.numbering == nil {
			if err := c.takeOver(ctx); err != nil {
				return err
			}
		}
		switch b.refusal = c.admit(ctx, b, request); {
		case fault.IsInput(b.refusal):
			if b.numbered {
				c.numbering.refused = true
			}
			close(b.settled)
		case b.refusal != nil:
			return b.refusal
		case b.added() == 0:
			b.refusal = c.peek(func(_ coordinator.View, stream *nodev1.StreamRecord) {
				b.placed = state.Placement{Offset: stream.GetItems(), Duplicate: b.repeated > 0}
			})
			close(b.settled)
		default:
			go c.store(ctx, abort, b, turn, c.countInFlight(b))
			turn = b.proposed
		}
		select {
		case c.admitted <- b:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return err
}

// keepPace holds a paced sender back while the model is behind.
func (c *call) keepPace(ctx context.Context) error {
	const look = 20 * time.Millisecond // batches in flight may turn out to be repeats, and bring no refit
	for c.paced && !c.options.GetClusterings() {
		refitted, attempted := c.nextRefit()
		backlog, err := c.backlog()
		c.mutex.Lock()
		backlog.Items += c.inFlight
		c.mutex.Unlock()
		if failing := attempted > backlog.Trained; err != nil || failing || !backlog.Behind() {
			return err
		}
		select {
		case <-refitted:
		case <-time.After(look):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// countInFlight counts a batch as in flight, until done is called.
func (s *Stream) countInFlight(b *batch) (done func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.inFlight += int64(b.added())
	return func() {
		defer s.wakeRefitter()
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.inFlight, s.arrived = s.inFlight-int64(b.added()), time.Now()
		if s.firstArrived.IsZero() {
			s.firstArrived = s.arrived
		}
	}
}

// store makes a batch durable. It is proposed after the batch before it, and not at all if that one failed.
func (c *call) store(ctx context.Context, abort func(error), b *batch, turn <-chan struct{}, arrived func()) {
	defer arrived()
	stored := &nodev1.StreamBatch{Count: int32(b.added()), Data: b.data}
	if len(b.data) > inlineBytes {
		writer, done := c.Leader.Upload()
		defer done()
		var err error
		if stored.Blob, err = writer.Put(ctx, b.data); err != nil {
			abort(err)
			return
		}
		stored.Data = nil
	} else {
		c.sealer.add(len(b.data))
	}
	change := &nodev1.AppendBatch{Producer: c.producer, Receipt: b.receipt, Batch: stored, MaxSize: c.config.MaxSize}
	b.data = nil
	select {
	case <-turn:
	case <-ctx.Done():
		return
	}
	replied, err := c.propose(change, b.numbered)
	if err != nil {
		abort(err)
		return
	}
	close(b.proposed)
	select {
	case reply := <-replied:
		b.placed, b.refusal = reply.Placed, reply.Err
		close(b.settled)
	case <-c.Leader.Context().Done():
	}
}
