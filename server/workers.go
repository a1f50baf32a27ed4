package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/schedule"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	"github.com/concord/concord/worker"
)

const (
	// workerSilence is how long a worker keeps its leases without a word.
	workerSilence = 5 * worker.Heartbeat
	maxSlots      = 2048
)

type workerService struct {
	nodev1.UnimplementedWorkerServiceServer
	*node
}

func (s workerService) Attend(stream nodev1.WorkerService_AttendServer) error {
	ctx, end := context.WithCancelCause(stream.Context())
	defer end(nil)
	// A Send or a Recv that is stuck on a dead worker returns when this handler does.
	silence := time.AfterFunc(workerSilence, func() { end(failure.Unreachable.Errorf("the worker was silent for %v", workerSilence)) })
	defer silence.Stop()
	go func() { end(s.listen(ctx, end, stream, silence)) }()
	<-ctx.Done()
	if err := context.Cause(ctx); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// listen takes a worker from its welcome to its leaving.
func (s workerService) listen(ctx context.Context, end context.CancelCauseFunc, stream nodev1.WorkerService_AttendServer, silence *time.Timer) error {
	c := callOf(ctx)
	if err := stream.Send(&nodev1.AttendResponse{Order: &nodev1.AttendResponse_Welcome{Welcome: &nodev1.Welcome{Relayed: c.relayed, SignsUrls: s.signer.store != nil}}}); err != nil {
		return err
	}
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	hello := first.GetHello()
	if err := checkHello(hello); err != nil {
		return err
	}
	orders := make(chan *nodev1.AttendResponse, 4*schedule.LeasesPerSlot*hello.GetSlots()) // an assignment and a cancel for each lease, twice over
	go func() { end(sendOrders(ctx, stream, orders)) }()
	capacity := schedule.Capacity{
		Name: hello.GetName(), Build: hello.GetBuild(), Waiting: hello.GetBuild() != s.build, Slots: int(hello.GetSlots()), Memory: hello.GetMemory(), Remote: true,
	}
	var w *schedule.Worker
	leases := s.openGrants(ctx)
	c.Peek(func(v coordinator.View) {
		w = v.Scheduler().Join(capacity, func(order *nodev1.AttendResponse) {
			leases.add(order.GetAssignment())
			select {
			case orders <- order:
			default:
				end(failure.Unreachable.Errorf("the worker does not read its orders"))
			}
		})
	})
	s.config.Logger.Info("a worker joined", "worker", hello.GetName(), "slots", hello.GetSlots(), "memory", hello.GetMemory())
	if capacity.Waiting {
		s.config.Logger.Warn("a worker waits for a leader of its own build", "worker", hello.GetName(), "build", hello.GetBuild())
	}
	for {
		message, err := stream.Recv()
		if err != nil {
			c.Peek(func(v coordinator.View) { v.Scheduler().Leave(w) })
			s.config.Logger.Info("a worker left", "worker", hello.GetName(), "cause", cmp.Or(context.Cause(ctx), err))
			return err
		}
		silence.Reset(workerSilence)
		leases.end(message.GetResult())
		c.Peek(func(v coordinator.View) { v.Scheduler().Receive(w, message) })
	}
}

func checkHello(hello *nodev1.Hello) error {
	if hello.GetSlots() < 1 || hello.GetSlots() > maxSlots || hello.GetMemory() < 1 {
		return fault.Invalidf("a worker needs some memory and 1 to %d slots", maxSlots)
	}
	return cmp.Or(checkText("the worker's name", hello.GetName(), maxDisplayName), checkText("the worker's build", hello.GetBuild(), maxDisplayName))
}

func sendOrders(ctx context.Context, stream nodev1.WorkerService_AttendServer, orders <-chan *nodev1.AttendResponse) error {
	heartbeat := time.NewTicker(worker.Heartbeat)
	defer heartbeat.Stop()
	for {
		order := &nodev1.AttendResponse{}
		select {
		case order = <-orders:
		case <-heartbeat.C:
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := stream.Send(order); err != nil {
			return err
		}
	}
}

// ReadBlob goes through the cache, so that any number of workers who want one blob cost two copies of it.
func (s workerService) ReadBlob(request *nodev1.ReadBlobRequest, stream nodev1.WorkerService_ReadBlobServer) error {
	ctx := stream.Context()
	if request.GetSignedUrl() && s.mayRead(ctx, request.GetBlob()) {
		if url := s.signer.get(ctx, request.GetBlob()); url != nil {
			return stream.Send(&nodev1.ReadBlobResponse{Url: url})
		}
	}
	data, err := s.cache.Pass(ctx, callOf(ctx).Blobs(), request.GetBlob())
	if err != nil {
		return err
	}
	return blob.Send(data, func(piece []byte) error { return stream.Send(&nodev1.ReadBlobResponse{Data: piece}) })
}

func (workerService) WriteBlob(stream nodev1.WorkerService_WriteBlobServer) error {
	ctx := stream.Context()
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	b, c, leased := first.GetBlob(), callOf(ctx), false
	c.Peek(func(v coordinator.View) { leased = v.Scheduler().Leased(blob.Scope(b.GetName())) })
	if !leased {
		return failure.WrongState.Errorf("blob %s belongs to no running task", b.GetName())
	}
	data, err := blob.Receive(stream.Recv, b)
	if err != nil {
		return err
	}
	if err := c.Blobs().Write(ctx, b, data); err != nil {
		return err
	}
	return stream.SendAndClose(&nodev1.WriteBlobResponse{})
}
