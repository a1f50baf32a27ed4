package live

import (
	"context"
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/internal/method/online"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// Batches that came in the log are moved to the store once they take sealBytes of
// the state, in which each counts for overheadBytes beside its data.
const sealBytes, overheadBytes = 1 << 20, 512

// sealer counts the bytes that have come in the log. Its zero value has none.
type sealer struct {
	bytes atomic.Int64
	busy  atomic.Bool
}

func (s *sealer) add(bytes int) { s.bytes.Add(int64(bytes) + overheadBytes) }

// seal joins each run of small batches in a blob, if that is due.
func (s *Stream) seal(ctx context.Context) error {
	if s.sealer.bytes.Load() < sealBytes || !s.sealer.busy.CompareAndSwap(false, true) {
		return nil
	}
	defer s.sealer.busy.Store(false)
	s.sealer.bytes.Store(0)
	var runs [][]*nodev1.StreamBatch
	err := s.peek(func(_ coordinator.View, stream *nodev1.StreamRecord) {
		for i, batch := range stream.GetBatches() {
			if batch.GetBlob() != nil {
				continue
			}
			if i == 0 || stream.GetBatches()[i-1].GetBlob() != nil {
				runs = append(runs, nil)
			}
			runs[len(runs)-1] = append(runs[len(runs)-1], batch)
		}
	})
	for i := 0; err == nil && i < len(runs); i++ {
		err = s.sealRun(ctx, runs[i])
	}
	return err
}

// sealRun keeps sparse batches apart from dense ones, beside which they would be expanded.
func (s *Stream) sealRun(ctx context.Context, run []*nodev1.StreamBatch) error {
	var alike []online.Items
	for _, batch := range run {
		part, err := s.read().Batch(ctx, batch)
		if err == nil && len(alike) > 0 && (part.Sparse == nil) != (alike[0].Sparse == nil) {
			alike, err = nil, s.sealParts(ctx, alike)
		}
		if err != nil {
			return err
		}
		alike = append(alike, part)
	}
	return s.sealParts(ctx, alike)
}

func (s *Stream) sealParts(ctx context.Context, parts []online.Items) error {
	schema, err := s.Schema(ctx)
	if err != nil {
		return err
	}
	width, _ := schema.Widths()
	var joined online.Items
	if err := s.Leader.WithMemory(ctx, 0, nil, func(context.Context) error { joined = online.Join(width, parts...); return nil }); err != nil {
		return err
	}
	data, err := proto.Marshal(wire.EncodeRows(joined.Chunk))
	if err != nil {
		return err
	}
	writer, done := s.Leader.Upload()
	defer done()
	sealed := &nodev1.StreamBatch{Offset: joined.Offsets[0], Count: int32(joined.Rows)}
	if sealed.Blob, err = writer.Put(ctx, data); err != nil {
		return err
	}
	return s.commit(ctx, &nodev1.StreamChange{Change: &nodev1.StreamChange_Seal{Seal: sealed}})
}
