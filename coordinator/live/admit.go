package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	streamjob "github.com/concord/concord/internal/job/stream"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// These keep a response within gRPC's usual 4 MiB.
const (
	maxBatchRows      = 100_000
	maxConsensusBytes = 4<<20 - 4<<10
)

// admit checks a batch and labels it with the current version, if there is one. It
// gives the stream its schema, but only that of a batch that it would take.
func (c *call) admit(ctx context.Context, b *batch, request *concordv1.AppendItemsRequest) error {
	rows, first := request.GetRows(), int(request.GetFirstRow())
	if err := c.checkNumbering(request); err != nil {
		return err
	}
	if rows.GetCount() > maxBatchRows {
		return fault.TooLargef("the batch has %d rows, and the limit is %d", rows.GetCount(), maxBatchRows)
	}
	schema, stored, err := c.schemaFor(ctx, rows)
	if err != nil {
		return err
	}
	if err := c.selectRows(ctx, b, schema, request); err != nil || b.chunk.Rows == 0 {
		return err
	}
	if b.added() < int(rows.GetCount()) {
		rows = wire.EncodeRows(b.chunk.Slice(b.repeated, b.chunk.Rows))
	}
	if b.data, err = (proto.MarshalOptions{Deterministic: true}).Marshal(rows); err != nil { // text that is not UTF-8
		return fault.Invalidf("%w", err)
	}
	if request.RowSequence == nil {
		b.receipt = &nodev1.Receipt{Sequence: b.sequence, Checksum: blob.Checksum(b.data)}
	}
	if !c.options.GetClusterings() {
		err = c.labelNow(ctx, b, schema, first)
	}
	if err != nil || stored {
		return err
	}
	return c.adopt(ctx, schema)
}

// selectRows gives a batch the rows that are to be labelled, and finds those that are not to be added.
func (c *call) selectRows(ctx context.Context, b *batch, schema *dataset.Schema, request *concordv1.AppendItemsRequest) (err error) {
	numbers, texts := schema.Widths()
	first := int(request.GetFirstRow())
	if err := wire.CheckShape(request.GetRows(), first, numbers, texts); err != nil {
		return err
	}
	sent := wire.DecodeRows(request.GetRows())
	if c.skipping {
		b.skipped, err = c.findBadRows(ctx, schema, sent, first)
	} else {
		err = checkFinite(sent, first, schema)
	}
	if err != nil {
		return err
	}
	kept := wire.KeptRows(sent.Rows, b.skipped)
	if b.chunk = sent; len(b.skipped) > 0 {
		b.chunk = sent.Select(numbers, kept)
	}
	if request.RowSequence == nil {
		return nil
	}
	return c.findRepeats(b, sent, numbers, request.GetRowSequence(), kept)
}

// schemaFor returns the stream's schema or, if none is stored, the one that the rows would give it.
func (c *call) schemaFor(ctx context.Context, rows *concordv1.Rows) (schema *dataset.Schema, stored bool, err error) {
	if schema, err = c.Schema(ctx); err != nil {
		return nil, false, err
	}
	if schema != nil {
		if c.declared != nil {
			if err = matchColumns(schema, c.declared); err == nil {
				c.declared = nil
			}
		}
		return schema, true, err
	}
	if schema, err = completeSchema(c.declared, rows); err != nil {
		return nil, false, err
	}
	if c.options.GetClusterings() {
		const labelBytes = 6
		if size := proto.Size(&concordv1.Labels{Ids: itemNames(schema)}) + labelBytes*len(schema.Columns); size > maxConsensusBytes {
			return nil, false, fault.TooLargef("the consensus of %d items would take %d bytes, and a stream's limit is %d: use combine", len(schema.Columns), size, maxConsensusBytes)
		}
	}
	return schema, false, nil
}

// matchColumns refuses columns that are not the stream's. One without a name matches any.
func matchColumns(stream, given *dataset.Schema) error {
	if len(given.Columns) != len(stream.Columns) {
		return fault.Invalidf("the batch has %d columns, and the stream has %d", len(given.Columns), len(stream.Columns))
	}
	holds := map[bool]string{true: "text", false: "numbers"}
	for i, column := range given.Columns {
		switch want, number := stream.Columns[i], prepare.ColumnOf(given, i).Number; {
		case column.Name != want.Name && column.Name != "" && want.Name != "":
			hint := ""
			if slices.ContainsFunc(stream.Columns, func(c dataset.Column) bool { return c.Name == column.Name }) {
				hint = ": the columns must come in the same order"
			}
			return fault.Invalidf("column %d is %.60q, where the stream has %.60q%s", number, column.Name, want.Name, hint)
		case column.Text != want.Text:
			return fault.Invalidf("column %d (%.60q) holds %s, and in the stream it holds %s", number, cmp.Or(column.Name, want.Name), holds[column.Text], holds[want.Text])
		}
	}
	return nil
}

// labelNow refuses rows that the stream's preparation cannot take, whether or not it has been fitted.
func (c *call) labelNow(ctx context.Context, b *batch, schema *dataset.Schema, first int) error {
	source, options := b.chunk.Source(schema, first), streamjob.Preparation(c.options)
	if err := prepare.CheckWeights(source, b.chunk, options); err != nil {
		return err
	}
	var current *nodev1.StoredVersion
	if err := c.peek(func(_ coordinator.View, stream *nodev1.StreamRecord) { current = wire.CurrentVersion(stream) }); err != nil {
		return err
	}
	if current == nil {
		return c.Leader.WithMemory(ctx, 0, nil, func(ctx context.Context) error {
			binding, err := bindUnfitted(ctx, source, options)
			if err != nil {
				return err
			}
			return binding.Check(ctx, b.chunk, first)
		})
	}
	l, err := c.model(ctx, current)
	if err != nil {
		return err
	}
	b.version = current.GetVersion().GetNumber()
	b.labels, err = c.label(ctx, l, schema, b.chunk, first, func(piece labelled) { c.observe(current, l, piece) })
	return err
}

// bindUnfitted returns a binding that refuses the rows which the stream's first model will.
func bindUnfitted(ctx context.Context, source *dataset.Source, options prepare.Options) (*prepare.Binding, error) {
	draft, err := prepare.Draft(ctx, source, options)
	if err != nil {
		return nil, err
	}
	return draft.Recipe.Bind(source.Schema)
}

// adopt gives the stream a schema, unless another sender has been quicker.
func (s *Stream) adopt(ctx context.Context, schema *dataset.Schema) error {
	data, err := proto.Marshal(wire.EncodeSchema(schema))
	if err != nil {
		return fault.Invalidf("the schema: %w", err)
	}
	writer, done := s.Leader.Upload()
	defer done()
	stored, err := writer.Put(ctx, data)
	if err != nil {
		return fmt.Errorf("store the schema: %w", err)
	}
	if err := s.commit(ctx, &nodev1.StreamChange{Change: &nodev1.StreamChange_SetSchema{SetSchema: stored}}); err != nil {
		return err
	}
	adopted, err := s.Schema(ctx)
	if err != nil {
		return err
	}
	return matchColumns(adopted, schema)
}
