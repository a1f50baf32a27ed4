package worker

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

const (
	// retryAfter is the mean pause between two calls to one coordinator.
	retryAfter = 150 * time.Millisecond
	// directGrace is how long a way through another coordinator waits for one straight to the leader.
	directGrace = 2 * retryAfter
	// welcomeLimit is how long a call may wait for its welcome.
	welcomeLimit = 5 * time.Second
)

// link is a stream on which a leader has sent its welcome.
type link struct {
	nodev1.WorkerService_AttendClient
	client nodev1.WorkerServiceClient
	close  context.CancelFunc
	signs  bool // the leader may give signed URLs
}

// connect calls every coordinator at once, so that a dead one costs no time, and
// keeps the first link to a leader.
func (w *worker) connect(ctx context.Context) (*link, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	links := make(chan *link)
	for _, server := range w.Servers {
		go func() {
			if err := w.keepCalling(ctx, nodev1.NewWorkerServiceClient(server), links); err != nil {
				cancel(err)
			}
		}()
	}
	select {
	case l := <-links:
		return l, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// keepCalling offers a link through one coordinator, or returns its refusal.
func (w *worker) keepCalling(ctx context.Context, client nodev1.WorkerServiceClient, links chan<- *link) error {
	for calls := 1; ctx.Err() == nil; calls++ {
		l, err := w.call(ctx, client)
		if err == nil {
			select {
			case links <- l:
			case <-ctx.Done():
				l.close()
			}
			return nil
		}
		if refused(err) {
			return err
		}
		if calls%200 == 20 {
			w.Logger.Warn("cannot reach a leader; still trying", "error", status.Convert(err).Message())
		}
		pause(ctx, retryAfter/2+rand.N(retryAfter))
	}
	return nil
}

// call is abandoned when ctx ends, but the link that it returns outlives ctx.
func (w *worker) call(ctx context.Context, client nodev1.WorkerServiceClient) (*link, error) {
	streamCtx, closeStream := context.WithCancel(context.WithoutCancel(ctx))
	ctx, cancel := context.WithTimeout(ctx, welcomeLimit)
	defer cancel()
	keep := context.AfterFunc(ctx, closeStream)
	stream, err := client.Attend(streamCtx, grpc.MaxCallRecvMsgSize(math.MaxInt32))
	if err != nil {
		return nil, err
	}
	first, err := stream.Recv()
	if err != nil {
		return nil, err
	}
	if first.GetWelcome().GetRelayed() && len(w.Servers) > 1 {
		pause(ctx, directGrace)
	}
	if !keep() {
		return nil, errors.New("no welcome came in time")
	}
	return &link{stream, client, closeStream, first.GetWelcome().GetSignsUrls()}, nil
}

// refused reports whether calling again would be of no use.
func refused(err error) bool {
	code := status.Code(err)
	return code == codes.Unauthenticated || code == codes.PermissionDenied || code == codes.FailedPrecondition || code == codes.InvalidArgument
}

func pause(ctx context.Context, span time.Duration) {
	select {
	case <-time.After(span):
	case <-ctx.Done():
	}
}
