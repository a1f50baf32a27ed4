package stream

import (
	"context"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/online"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// fold is the first task of a refit, which draws the new sample and prepares it.
type fold struct {
	*plan.Task
	stream  *nodev1.StreamRecord
	lineage *online.Lineage
	schema  *dataset.Schema
	width   int // its numeric columns
	// seen is the old sample and then, from the row fresh on, the new items that join it.
	seen  online.Items
	fresh int
	// sample is those of them that stay, and rows their places in seen.
	sample online.Items
	rows   []int32
}

var stepFold = plan.NewStep("fold", foldStream)

func foldStream(ctx context.Context, t *plan.Task, stream *nodev1.StreamRecord) (note foldNote, err error) {
	f := &fold{Task: t, stream: stream}
	if f.lineage, err = wire.DecodeLineage(wire.CurrentVersion(f.stream)); err != nil {
		return note, err
	}
	var schema concordv1.Schema
	if err := t.Read(ctx, f.stream.GetSchema(), &schema); err != nil {
		return note, err
	}
	f.schema = wire.DecodeSchema(&schema)
	f.width, _ = f.schema.Widths()
	if err := f.draw(ctx); err != nil {
		return note, err
	}
	switch {
	case f.sample.Rows == 0:
		err = fault.Invalidf("no item is left to train on")
	case f.stream.GetOptions().GetClusterings():
		note.Done, err = true, f.combine(ctx)
	default:
		note, err = f.prepare(ctx)
	}
	if fault.IsInput(err) { // the sample stands, or the batches would pile up behind it
		return foldNote{Done: true}, t.Write(ctx, OutputResult, &nodev1.FinishRefit{Problem: err.Error()})
	}
	return note, err
}

// draw writes the new sample.
func (f *fold) draw(ctx context.Context) (err error) {
	read, retention := wire.ReadBlob(f.Blobs.Get), wire.DecodeRetention(f.stream.GetOptions())
	stays := func(offset int64) bool {
		return retention.Sampled(offset, f.stream.GetItems()) && !wire.IsRemoved(f.stream, offset)
	}
	joins := func(offset int64) bool { return offset >= f.stream.GetSample().GetItems() && stays(offset) }
	parts := make([]online.Items, 1+len(f.stream.GetBatches()))
	if parts[0], err = read.Sample(ctx, f.stream.GetSample()); err != nil {
		return err
	}
	err = parallel.Try(ctx, len(parts)-1, func(i int) error {
		items, err := read.Batch(ctx, f.stream.GetBatches()[i])
		if err == nil {
			parts[1+i] = items.Filter(f.width, joins)
		}
		return err
	})
	if err != nil {
		return err
	}
	f.seen, f.fresh = online.Join(f.width, parts...), parts[0].Rows
	for row, offset := range f.seen.Offsets {
		if stays(offset) {
			f.rows = append(f.rows, int32(row))
		}
	}
	if f.sample = f.seen.Filter(f.width, stays); f.sample.Rows == 0 {
		return nil
	}
	return f.Write(ctx, OutputSample, wire.EncodeSample(f.sample))
}

// head returns the first rows that the refit has, with none left out by sampling.
func (f *fold) head(ctx context.Context) (*dataset.Source, error) {
	const enough = 4000
	var parts []online.Items
	if f.fresh > 0 {
		parts = append(parts, online.Items{Chunk: f.seen.Slice(0, f.fresh), Offsets: f.seen.Offsets[:f.fresh]})
	}
	rows := f.fresh
	for _, batch := range f.stream.GetBatches() {
		if rows >= enough {
			break
		}
		items, err := wire.ReadBlob(f.Blobs.Get).Batch(ctx, batch)
		if err != nil {
			return nil, err
		}
		items = items.Filter(f.width, func(offset int64) bool { return offset >= f.stream.GetSample().GetItems() })
		parts, rows = append(parts, items), rows+items.Rows
	}
	return online.Join(f.width, parts...).Source(f.schema, 0), nil
}
