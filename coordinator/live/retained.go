package live

import (
	"context"
	"slices"
	"time"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/internal/method/online"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// snapshot returns the stream's items and versions as they are now, and keeps their blobs until ctx ends.
func (s *Stream) snapshot(ctx context.Context) (copied *nodev1.StreamRecord, err error) {
	err = s.peek(func(v coordinator.View, stream *nodev1.StreamRecord) {
		copied = &nodev1.StreamRecord{
			Items: stream.GetItems(), Batches: slices.Clone(stream.GetBatches()), Sample: stream.GetSample(),
			Removed: stream.GetRemoved(), Versions: stream.GetVersions(), Problem: stream.GetProblem(),
		}
		v.Hold(ctx, blob.In(copied))
	})
	return copied, err
}

// eachRetained hands over a snapshot's retained items from an offset on, in order and in parts that may be empty.
func (s *Stream) eachRetained(ctx context.Context, stream *nodev1.StreamRecord, from int64, visit func(online.Items) error) error {
	schema, err := s.Schema(ctx)
	if err != nil || schema == nil {
		return err
	}
	width, _ := schema.Widths()
	pass := func(items online.Items, err error) error {
		if err != nil {
			return err
		}
		return visit(items.Filter(width, func(offset int64) bool {
			return offset >= from && s.retention.Retained(offset, stream.GetItems()) && !wire.IsRemoved(stream, offset)
		}))
	}
	if !s.retention.KeepsAll() {
		err = pass(s.read().Sample(ctx, stream.GetSample()))
		from = max(from, stream.GetSample().GetItems())
	}
	for _, batch := range stream.GetBatches() {
		if err == nil && batch.GetOffset()+int64(batch.GetCount()) > from {
			err = pass(s.read().Batch(ctx, batch))
		}
	}
	return err
}

// ReadLabels sends the labels of the retained items. It waits for the first model if there are any.
func (s *Stream) ReadLabels(ctx context.Context, request *concordv1.ReadLabelsRequest, send func(*concordv1.ReadLabelsResponse) error) error {
	if err := s.awaitModel(ctx, func() error { return send(&concordv1.ReadLabelsResponse{}) }); err != nil {
		return err
	}
	stream, err := s.snapshot(ctx)
	if err != nil || stream.GetItems() == 0 {
		return err
	}
	version, err := findVersion(stream, request.GetVersion())
	if err != nil {
		return err
	}
	l, err := s.model(ctx, version)
	if err != nil {
		return err
	}
	reply := func(labels *concordv1.Labels, next int64) error {
		return send(&concordv1.ReadLabelsResponse{Labels: labels, Version: version.GetVersion().GetNumber(), NextOffset: next})
	}
	if l.consensus != nil {
		if request.GetFromOffset() > 0 {
			return nil
		}
		return reply(l.consensus, stream.GetItems())
	}
	return s.eachRetained(ctx, stream, request.GetFromOffset(), func(items online.Items) error { return s.labelPieces(ctx, l, items, reply) })
}

// labelPieces labels items, and hands them over in pieces that fit in a message.
func (s *Stream) labelPieces(ctx context.Context, l *labeller, items online.Items, visit func(labels *concordv1.Labels, next int64) error) error {
	const pieceBytes, labelBytes = 256 << 10, 16
	for lo := 0; lo < items.Rows; {
		var ids []string
		for size := 0; lo+len(ids) < items.Rows && size < pieceBytes; size += len(ids[len(ids)-1]) + labelBytes {
			ids = append(ids, items.ID(lo+len(ids)))
		}
		piece, err := s.label(ctx, l, nil, items.Slice(lo, lo+len(ids)), lo, nil)
		if err != nil {
			return err
		}
		piece.Ids, lo = ids, lo+len(ids)
		if err := visit(piece, items.Offsets[lo-1]+1); err != nil {
			return err
		}
	}
	return nil
}

// awaitModel returns once the stream has a model, no items, or a reason to have none.
func (s *Stream) awaitModel(ctx context.Context, beat func() error) error {
	return s.follow(ctx, beat, func() (done bool, err error) {
		err = s.peek(func(_ coordinator.View, stream *nodev1.StreamRecord) {
			done = len(stream.GetVersions()) > 0 || stream.GetItems() == 0 || stream.GetProblem() != ""
		})
		return done, err
	})
}

// follow calls look now, after each refit and after each heartbeat, until it is done.
func (s *Stream) follow(ctx context.Context, beat func() error, look func() (done bool, err error)) error {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for {
		refitted, _ := s.nextRefit()
		if done, err := look(); done || err != nil {
			return err
		}
		select {
		case <-refitted:
		case <-ticker.C:
			if err := beat(); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Watch sends each version after the given one, until ctx ends.
func (s *Stream) Watch(ctx context.Context, after int64, send func(*concordv1.WatchStreamResponse) error) error {
	return s.follow(ctx, func() error { return send(&concordv1.WatchStreamResponse{}) }, func() (bool, error) {
		var versions []*nodev1.StoredVersion
		err := s.peek(func(_ coordinator.View, stream *nodev1.StreamRecord) { versions = stream.GetVersions() })
		for _, v := range versions {
			if err == nil && v.GetVersion().GetNumber() > after {
				err, after = send(&concordv1.WatchStreamResponse{Version: v.GetVersion()}), v.GetVersion().GetNumber()
			}
		}
		return false, err
	})
}

// Remove removes the retained items that have any of the ids, and returns how many there were.
func (s *Stream) Remove(ctx context.Context, ids []string) (int, error) {
	unwanted := make(map[string]bool, len(ids))
	for _, id := range ids {
		unwanted[id] = true
	}
	stream, err := s.snapshot(ctx)
	if err != nil {
		return 0, err
	}
	remove := &nodev1.RemoveOffsets{}
	err = s.eachRetained(ctx, stream, 0, func(items online.Items) error {
		for row, offset := range items.Offsets {
			if unwanted[items.ID(row)] {
				remove.Offsets = append(remove.Offsets, offset)
			}
		}
		return ctx.Err()
	})
	if err != nil || len(remove.GetOffsets()) == 0 {
		return 0, err
	}
	defer s.wakeRefitter()
	return len(remove.GetOffsets()), s.commit(ctx, &nodev1.StreamChange{Change: &nodev1.StreamChange_Remove{Remove: remove}})
}
