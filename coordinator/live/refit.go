package live

import (
	"cmp"
	"context"
	"time"

	"github.com/concord/concord/internal/data/dataset"

	"github.com/concord/concord/internal/core/memory"

	"google.golang.org/grpc/status"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/state"
	streamjob "github.com/concord/concord/internal/job/stream"
	"github.com/concord/concord/internal/method/online"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/failure"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

const (
	// linger is how long an idle stream's model stays in memory after its last call.
	linger = 30 * time.Second
	// The pause after a refit that failed doubles between these.
	firstPause, longestPause = time.Second, time.Minute
)

// keepRefitting runs one refit at a time, until the epoch ends or the stream is idle and unused.
func (s *Stream) keepRefitting() {
	ctx, pause := s.Leader.Context(), firstPause
	var tooLarge online.Backlog // at the last refit that did not fit in memory, and would not until the items change
	for ctx.Err() == nil {
		delay, wake := online.Never, s.wake
		backlog, err := s.backlog()
		if err == nil && (tooLarge.Items == 0 || backlog.Items != tooLarge.Items || backlog.Removed != tooLarge.Removed) {
			delay = backlog.Delay()
		}
		if delay <= 0 {
			err := s.refit(ctx)
			if err == nil {
				pause, tooLarge = firstPause, online.Backlog{}
				continue
			}
			if failure.InputTooLarge.Is(err) {
				tooLarge = backlog
			}
			delay, wake, pause = pause, nil, min(2*pause, longestPause)
		}
		select {
		case <-wake:
		case <-time.After(min(delay, linger)):
			if delay == online.Never && len(s.wake) == 0 && s.retire(s) {
				return
			}
		case <-ctx.Done():
		}
	}
}

func (s *Stream) backlog() (online.Backlog, error) {
	b := online.Backlog{Retention: s.retention}
	var current *nodev1.StoredVersion
	err := s.peek(func(_ coordinator.View, stream *nodev1.StreamRecord) {
		b.Items, b.Trained, current = stream.GetItems(), stream.GetSample().GetItems(), wire.CurrentVersion(stream)
		b.Removed = stream.GetRemovals() > stream.GetSample().GetRemovals()
	})
	b.HasModel, b.Borrowed = current != nil, current != nil && current.GetVersion().GetTrainedTo() == 0
	s.mutex.Lock()
	defer s.mutex.Unlock()
	b.Surprised = s.surprised && s.watched == current.GetVersion().GetNumber()
	b.Urgent = s.options.GetClusterings() || !b.HasModel && s.urgent > b.Trained
	b.Quiet, b.Waited, b.Rested, b.Took = time.Since(s.arrived), time.Since(s.firstArrived), time.Since(s.ended), s.took
	return b, err
}

// refit returns nil if the sample has caught up.
func (s *Stream) refit(ctx context.Context) error {
	ctx, end := context.WithCancel(ctx)
	defer end()
	start := time.Now()
	var work *nodev1.Work
	schema, err := s.Schema(ctx)
	if err == nil {
		err = s.peek(func(v coordinator.View, stream *nodev1.StreamRecord) {
			work = streamjob.Refit(stream, cmp.Or(schema, &dataset.Schema{}))
			v.Hold(ctx, blob.In(work))
		})
	}
	if err == nil {
		err = s.runRefit(ctx, work)
	}
	if err != nil && ctx.Err() == nil && !failure.NotFound.Is(err) {
		s.logger.Warn("a refit failed", "error", err)
		problem := &nodev1.FinishRefit{Problem: status.Convert(failure.Status(err)).Message()}
		_ = s.commit(ctx, &nodev1.StreamChange{Change: &nodev1.StreamChange_FinishRefit{FinishRefit: problem}}) // it has been logged
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if ctx.Err() == nil && !failure.NoLeader.Is(err) {
		s.attempted = work.GetRefit().GetItems()
	}
	s.ended, s.took, s.firstArrived = time.Now(), time.Since(start), time.Time{}
	close(s.refitted)
	s.refitted = make(chan struct{})
	return err
}

// runRefit runs a refit on the workers, and then stores its outputs. The refit's tasks are not
// recorded in the log, because a new leader starts a new refit from the latest items.
func (s *Stream) runRefit(ctx context.Context, work *nodev1.Work) error {
	call, record := s.Leader.NewRefit(ctx, s.owner, s.id), state.NewJob(nil, s.config.Build)
	record.Work = work
	for ended := call.Start(record); ended != nil; {
		select {
		case <-ended:
			ended = nil
		case <-time.After(heartbeat):
			if err := s.peek(func(coordinator.View, *nodev1.StreamRecord) {}); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	_, outcome, err := call.Status()
	if err != nil {
		return err
	}
	outputs := map[string]*nodev1.Blob{}
	for _, output := range outcome.GetOutputs() {
		outputs[output.GetName()] = output.GetChunks()[0]
	}
	finish := &nodev1.FinishRefit{}
	if err := s.read().Into(ctx, outputs[streamjob.OutputResult], finish); err != nil {
		return err
	}
	writer, done := s.Leader.Upload()
	defer done()
	finish.Sample = &nodev1.StreamSample{Items: work.GetRefit().GetItems(), Removals: work.GetRefit().GetRemovals()}
	if finish.Sample.Blob, err = s.keep(ctx, writer, outputs[streamjob.OutputSample]); err != nil {
		return err
	}
	if version := finish.GetVersion(); version != nil {
		if version.Model, err = s.keep(ctx, writer, outputs[streamjob.OutputModel]); err != nil {
			return err
		}
		if _, err := s.model(ctx, version); err != nil { // now, so that no batch waits for it
			return err
		}
	}
	return s.commit(ctx, &nodev1.StreamChange{Change: &nodev1.StreamChange_FinishRefit{FinishRefit: finish}})
}

// keep copies a call's blob, which may be nil, to the store.
func (s *Stream) keep(ctx context.Context, writer *blob.Writer, b *nodev1.Blob) (*nodev1.Blob, error) {
	if b == nil {
		return nil, nil
	}
	var data []byte
	err := s.Leader.WithMemory(ctx, 0, nil, func(ctx context.Context) (err error) {
		if err = memory.Expect(b.GetSize()); err == nil {
			data, err = s.read()(ctx, b)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return writer.Put(ctx, data)
}
