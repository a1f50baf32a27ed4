package client

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	// firstSilence is three missed heartbeats. It doubles with each silence in a
	// row, and grows with the time that answers take, so that a slow link gets through.
	firstSilence = 3 * time.Second
	// firstContact is the patience of a client whose addresses may be mistyped.
	firstContact = 5 * time.Second
	retryPause   = 100 * time.Millisecond
)

var errSilent = status.Error(codes.Unavailable, "the server does not answer")

// failover is a connection to whichever server answers.
type failover struct {
	connections []grpc.ClientConnInterface
	patience    time.Duration
	turn        atomic.Int64 // picks the connection in use
	contacted   atomic.Bool
	slowest     atomic.Int64 // how long recent answers took, in nanoseconds
}

// Invoke implements grpc.ClientConnInterface.
func (f *failover) Invoke(ctx context.Context, method string, request, reply any, options ...grpc.CallOption) error {
	return f.retry(ctx, func(ctx context.Context, a *attempt) error {
		return a.await(func() error { return a.connection.Invoke(ctx, method, request, reply, options...) })
	})
}

// NewStream implements grpc.ClientConnInterface. Only the caller knows how to resume a stream.
func (f *failover) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	return f.connection(f.turn.Load()).NewStream(ctx, desc, method, options...)
}

func (f *failover) connection(turn int64) grpc.ClientConnInterface {
	return f.connections[turn%int64(len(f.connections))]
}

// retry calls try with one server after another while it ends with UNAVAILABLE.
func (f *failover) retry(ctx context.Context, try func(context.Context, *attempt) error) error {
	servers := len(f.connections)
	lastHeard, failures, silences := time.Now(), 0, 0
	for {
		turn := f.turn.Load()
		a := &attempt{connection: f.connection(turn), silence: firstSilence << min(silences, 5), slowest: &f.slowest}
		err := a.run(ctx, try)
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		// A status with details is a server's own, such as "no leader yet".
		if a.heard || len(status.Convert(err).Proto().GetDetails()) > 0 {
			f.contacted.Store(true)
		}
		if status.Code(err) != codes.Unavailable {
			return plain(err)
		}
		if a.heard {
			lastHeard, failures, silences = time.Now(), 0, 0
		}
		if errors.Is(err, errSilent) {
			silences++
		}
		f.turn.CompareAndSwap(turn, turn+1)
		if failures++; failures%servers != 0 {
			continue
		}
		if waited := time.Since(lastHeard); waited > f.patience || waited > firstContact && !f.contacted.Load() {
			return unreachable(err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(retryPause):
		}
	}
}

// attempt is one try at one server.
type attempt struct {
	connection grpc.ClientConnInterface
	silence    time.Duration
	slowest    *atomic.Int64
	abandon    context.CancelCauseFunc
	heard      bool // the server has sent a message
}

func (a *attempt) run(ctx context.Context, try func(context.Context, *attempt) error) error {
	ctx, a.abandon = context.WithCancelCause(ctx)
	defer a.abandon(nil)
	err := try(ctx, a)
	if status.Code(err) == codes.Canceled || errors.Is(err, context.Canceled) {
		if errors.Is(context.Cause(ctx), errSilent) {
			return errSilent
		}
	}
	return err
}

// watch abandons the attempt if an exchange blocks for too long: a paused or
// cut-off server leaves its connections open.
func (a *attempt) watch(exchange func() error) error {
	timer := time.AfterFunc(max(a.silence, 3*time.Duration(a.slowest.Load())), func() { a.abandon(errSilent) })
	defer timer.Stop()
	return exchange()
}

// await is watch for a message from the server.
func (a *attempt) await(receive func() error) error {
	start := time.Now()
	err := a.watch(receive)
	if err == nil {
		a.heard = true
		a.slowest.Store(max(int64(time.Since(start)), a.slowest.Load()/8*7))
	}
	return err
}

// each hands over the messages of a stream until it ends. The time that handle
// takes is not the server's silence.
func each[T any](a *attempt, stream grpc.ServerStreamingClient[T], handle func(*T) error) error {
	for {
		var message *T
		err := a.await(func() (err error) { message, err = stream.Recv(); return err })
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := handle(message); err != nil {
			return err
		}
	}
}
