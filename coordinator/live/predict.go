package live

import (
	"context"
	"slices"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/node/failure"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// findVersion returns the version with a number, which must have kept its model, or for 0 the current one.
func findVersion(stream *nodev1.StreamRecord, number int64) (*nodev1.StoredVersion, error) {
	if number != 0 {
		i := slices.IndexFunc(stream.GetVersions(), func(v *nodev1.StoredVersion) bool { return v.GetVersion().GetNumber() == number && v.GetModel() != nil })
		if i < 0 {
			return nil, failure.WrongState.Errorf("the stream no longer has, or never had, the model of version %d", number)
		}
		return stream.GetVersions()[i], nil
	}
	switch current := wire.CurrentVersion(stream); {
	case current != nil:
		return current, nil
	case stream.GetProblem() != "":
		return nil, failure.WrongState.Errorf("the stream has no model: %s", stream.GetProblem())
	default:
		return nil, failure.WrongState.Errorf("the stream has no model yet")
	}
}

// itemModel returns a version of a stream of items, as findVersion does, with its labeller.
func (s *Stream) itemModel(ctx context.Context, number int64) (l *labeller, version *nodev1.StoredVersion, err error) {
	if s.options.GetClusterings() {
		return nil, nil, fault.Invalidf("a stream of clusterings has no model that could label items")
	}
	if gone := s.peek(func(_ coordinator.View, stream *nodev1.StreamRecord) { version, err = findVersion(stream, number) }); gone != nil {
		return nil, nil, gone
	}
	if err != nil {
		return nil, nil, err
	}
	l, err = s.model(ctx, version)
	return l, version, err
}

// Model returns the current version and its model, which must not be changed.
func (s *Stream) Model(ctx context.Context) (*wire.StoredModel, *nodev1.StoredVersion, error) {
	l, version, err := s.itemModel(ctx, 0)
	if err != nil {
		return nil, nil, err
	}
	return l.model, version, nil
}

// Predict labels a table without adding it to the stream. Its columns need not be in the stream's order.
func (s *Stream) Predict(ctx context.Context, request *concordv1.PredictRequest) (*concordv1.PredictResponse, error) {
	l, version, err := s.itemModel(ctx, request.GetVersion())
	if err != nil {
		return nil, err
	}
	rows, first := request.GetTable().GetRows(), int(request.GetFirstRow())
	schema, err := completeSchema(wire.DecodeSchema(request.GetTable().GetSchema()), rows)
	if err != nil {
		return nil, err
	}
	if err := checkRows(rows, first, schema); err != nil {
		return nil, err
	}
	unbound := *l
	unbound.binding = nil
	labels, err := s.label(ctx, &unbound, schema, wire.DecodeRows(rows), first, nil)
	if err != nil {
		return nil, err
	}
	labels.Ids = rows.GetIds()
	return &concordv1.PredictResponse{Labels: labels, Version: version.GetVersion().GetNumber()}, nil
}

// completeSchema returns the schema that a sender has given or, if it has given none, one of numbers that fits the rows.
func completeSchema(given *dataset.Schema, rows *concordv1.Rows) (schema *dataset.Schema, err error) {
	if schema = given; given == nil || len(given.Columns) == 0 {
		columns, err := wire.CountColumns(rows)
		if err != nil {
			return nil, err
		}
		schema = &dataset.Schema{Columns: make([]dataset.Column, columns)}
	}
	if err := wire.CheckColumns(len(schema.Columns)); err != nil {
		return nil, err
	}
	return schema, wire.ExpectColumns(len(schema.Columns))
}

func checkRows(rows *concordv1.Rows, first int, schema *dataset.Schema) error {
	numbers, texts := schema.Widths()
	return wire.CheckRows(rows, first, numbers, texts, func() *concordv1.Schema { return wire.EncodeSchema(schema) })
}
