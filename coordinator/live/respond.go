package live

import (
	"context"
	"time"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/node/failure"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// responder sends a call's responses.
type responder struct {
	*call
	send    func(*concordv1.AppendItemsResponse) error
	silence *time.Timer
	waiting []*batch // settled, and without a final response
}

func (c *call) respond(ctx context.Context, send func(*concordv1.AppendItemsResponse) error) error {
	r := &responder{call: c, send: send, silence: time.NewTimer(heartbeat)}
	defer r.silence.Stop()
	var next *batch // the oldest that is not settled
	for admitted := c.admitted; admitted != nil || len(r.waiting) > 0; {
		var coming <-chan *batch
		var settled, refitted <-chan struct{}
		if next == nil {
			coming = admitted
		} else {
			settled = next.settled
		}
		if len(r.waiting) > 0 {
			refitted, _ = c.nextRefit() // before looking, or a refit could slip by
			if err := r.flush(ctx); err != nil {
				return err
			}
			if len(r.waiting) == 0 {
				continue
			}
		}
		var err error
		select {
		case next = <-coming:
			if next == nil {
				admitted = nil
				r.hurry()
			}
		case <-settled:
			err, next = r.acknowledge(ctx, next), nil
		case <-refitted:
		case <-r.silence.C:
			if err = c.peek(func(coordinator.View, *nodev1.StreamRecord) {}); err == nil {
				err = r.say(&concordv1.AppendItemsResponse{})
			}
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *responder) say(response *concordv1.AppendItemsResponse) error {
	defer r.silence.Reset(heartbeat)
	return r.send(response)
}

// acknowledge answers a batch that has just settled, in full if it can.
func (r *responder) acknowledge(ctx context.Context, b *batch) error {
	if failure.NoLeader.Is(b.refusal) || failure.NotFound.Is(b.refusal) {
		return b.refusal
	}
	r.waiting = append(r.waiting, b)
	if err := r.flush(ctx); err != nil || len(r.waiting) == 0 || b.refusal != nil {
		return err
	}
	response := b.response()
	response.Pending = true
	return r.say(response)
}

// hurry asks for a refit now, because the sender has closed and its batches wait for a model.
func (r *responder) hurry() {
	defer r.wakeRefitter()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, b := range r.waiting {
		if b.refusal == nil {
			r.urgent = max(r.urgent, b.end())
		}
	}
}

// flush sends the final responses that are ready.
func (r *responder) flush(ctx context.Context) error {
	for len(r.waiting) > 0 {
		b := r.waiting[0]
		response, err := r.final(ctx, b)
		if err != nil || response == nil {
			return err
		}
		if err := r.say(response); err != nil {
			return err
		}
		r.waiting[0], r.waiting = nil, r.waiting[1:]
		r.room.Release(b.weight)
	}
	return nil
}

func (b *batch) end() int64 { return b.placed.Offset + int64(b.added()) }

func (b *batch) response() *concordv1.AppendItemsResponse {
	return &concordv1.AppendItemsResponse{Sequence: b.sequence, Offset: b.placed.Offset, Duplicate: b.placed.Duplicate}
}

// final returns nil if the batch must wait for a refit.
func (s *Stream) final(ctx context.Context, b *batch) (*concordv1.AppendItemsResponse, error) {
	response := b.response()
	if b.refusal != nil {
		response.Failure = failure.Encode(b.refusal)
		return response, nil
	}
	if response.Skipped, response.RepeatedRows = b.skipped, int32(b.repeated); b.chunk.Rows == 0 {
		response.Labels = &concordv1.Labels{}
		return response, nil
	}
	_, attempted := s.nextRefit()
	var version *nodev1.StoredVersion
	var problem string
	err := s.peek(func(_ coordinator.View, stream *nodev1.StreamRecord) {
		if version = state.VersionFor(stream, b.end()); b.placed.Offset < 0 {
			version = wire.CurrentVersion(stream)
		}
		problem, attempted = stream.GetProblem(), max(attempted, stream.GetSample().GetItems())
	})
	if err != nil || version == nil && attempted < b.end() {
		return nil, err
	}
	if version != nil {
		response.Labels, err = s.labelsOf(ctx, b, version)
		if !fault.IsInput(err) {
			response.Version = version.GetVersion().GetNumber()
			return response, err
		}
		problem = err.Error() // of a preparation that is newer than the one that admitted the batch
	}
	response.Problem, response.Labels = problem, &concordv1.Labels{}
	if n := b.chunk.Rows; !s.options.GetClusterings() {
		response.Labels = &concordv1.Labels{Clusters: make([]int32, n), Confidences: make([]float32, n), Novelties: make([]float32, n)}
	}
	return response, nil
}

func (s *Stream) labelsOf(ctx context.Context, b *batch, version *nodev1.StoredVersion) (*concordv1.Labels, error) {
	if b.version == version.GetVersion().GetNumber() {
		return b.labels, nil
	}
	l, err := s.model(ctx, version)
	if err != nil {
		return nil, err
	}
	if l.consensus != nil {
		return l.consensus, nil
	}
	return s.label(ctx, l, nil, b.chunk, 0, nil)
}
