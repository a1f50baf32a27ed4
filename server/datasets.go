package server

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

type datasetService struct {
	concordv1.UnimplementedDatasetServiceServer
	*node
}

func presentDataset(_ coordinator.View, record *nodev1.Record) *concordv1.Dataset {
	d := record.GetDataset()
	return &concordv1.Dataset{
		Id: record.GetId(), DisplayName: record.GetDisplayName(), Owner: record.GetOwner(), CreateTime: record.GetCreateTime(),
		Finished: d.GetFinished(), Rows: d.GetRows(), SizeBytes: d.GetSize(),
		Columns: d.GetStored().GetNumberColumns() + d.GetStored().GetTextColumns(),
	}
}

func (s datasetService) CreateDataset(ctx context.Context, request *concordv1.CreateDatasetRequest) (*concordv1.CreateDatasetResponse, error) {
	command, record, err := s.newCreate(callOf(ctx), state.Dataset, request)
	if err != nil {
		return nil, err
	}
	writer, done := callOf(ctx).Upload()
	defer done()
	stored, err := storeSchema(ctx, writer, request.GetSchema())
	if err != nil {
		return nil, err
	}
	record.Body = &nodev1.Record_Dataset{Dataset: &nodev1.DatasetRecord{Stored: stored}}
	dataset, err := commit(ctx, command, presentDataset)
	return &concordv1.CreateDatasetResponse{Dataset: dataset, SignsRows: s.signer.guarded.Load()}, err
}

func (s datasetService) AppendRows(ctx context.Context, request *concordv1.AppendRowsRequest) (*concordv1.AppendRowsResponse, error) {
	c := callOf(ctx)
	var shape *nodev1.StoredDataset
	err := c.Find(ctx, func(v coordinator.View) error {
		record, err := v.Find(c.caller.viewer(), state.Dataset, request.GetDataset())
		shape = record.GetDataset().GetStored() // only its chunks ever change
		return err
	})
	if err = cmp.Or(err, s.checkQuota(c, "")); err != nil {
		return nil, err
	}
	if request.GetUploaded() != nil {
		return &concordv1.AppendRowsResponse{}, s.appendUploaded(ctx, shape, request)
	}
	writer, done := c.Upload()
	defer done()
	chunk, err := storeRows(ctx, writer, shape, request.GetFirstRow(), request.GetRows())
	if err != nil {
		return nil, err
	}
	_, err = change(ctx, &nodev1.Command{Record: request.GetDataset(), Change: &nodev1.Command_AppendChunk{AppendChunk: &nodev1.AppendChunk{
		FirstRow: request.GetFirstRow(), Chunk: chunk, HasIds: len(request.GetRows().GetIds()) > 0, MaxSize: s.config.Limits.DatasetBytes,
	}}})
	return &concordv1.AppendRowsResponse{}, err
}

func (datasetService) FinishDataset(ctx context.Context, request *concordv1.FinishDatasetRequest) (*concordv1.FinishDatasetResponse, error) {
	finish := &nodev1.Command_FinishDataset{FinishDataset: &nodev1.FinishDataset{Rows: request.GetRows()}}
	dataset, err := commit(ctx, &nodev1.Command{Record: request.GetDataset(), Change: finish}, presentDataset)
	return &concordv1.FinishDatasetResponse{Dataset: dataset}, err
}

func (datasetService) GetDataset(ctx context.Context, request *concordv1.GetDatasetRequest) (*concordv1.GetDatasetResponse, error) {
	dataset, err := get(ctx, state.Dataset, request.GetDataset(), presentDataset)
	return &concordv1.GetDatasetResponse{Dataset: dataset}, err
}

func (datasetService) ListDatasets(ctx context.Context, request *concordv1.ListDatasetsRequest) (*concordv1.ListDatasetsResponse, error) {
	page, next, err := list(ctx, state.Dataset, request, presentDataset)
	return &concordv1.ListDatasetsResponse{Datasets: page, NextPageToken: next}, err
}

func (datasetService) DeleteDataset(ctx context.Context, request *concordv1.DeleteDatasetRequest) (*concordv1.DeleteDatasetResponse, error) {
	return &concordv1.DeleteDatasetResponse{}, remove(ctx, state.Dataset, request.GetDataset(), request.GetRequestId())
}

// storeSchema returns a dataset that has no rows yet.
func storeSchema(ctx context.Context, writer *blob.Writer, schema *concordv1.Schema) (*nodev1.StoredDataset, error) {
	if err := wire.CheckColumns(len(schema.GetColumns())); err != nil {
		return nil, err
	}
	numbers, texts := wire.DecodeSchema(schema).Widths()
	stored, err := storeMessage(ctx, writer, schema)
	return &nodev1.StoredDataset{Schema: stored, NumberColumns: int32(numbers), TextColumns: int32(texts), TextIds: schema.GetTextIds()}, err
}

func storeRows(ctx context.Context, writer *blob.Writer, shape *nodev1.StoredDataset, first int32, rows *concordv1.Rows) (*nodev1.StoredChunk, error) {
	err := wire.CheckRows(rows, int(first), int(shape.GetNumberColumns()), int(shape.GetTextColumns()), func() *concordv1.Schema {
		schema := new(concordv1.Schema)
		_ = loadMessage(ctx, writer.Keeper, shape.GetSchema(), schema) // without it the column goes unnamed
		return schema
	})
	if err != nil {
		return nil, err
	}
	data, precision, err := wire.MarshalRows(rows)
	if err != nil { // text that is not UTF-8
		return nil, fault.Invalidf("%w", err)
	}
	stored, err := writer.Put(ctx, data)
	return &nodev1.StoredChunk{Blob: stored, Rows: rows.GetCount(), Precision: int32(precision)}, err
}

// storeTable stores inline data as a dataset of one chunk.
func storeTable(ctx context.Context, writer *blob.Writer, table *concordv1.Table) (*nodev1.StoredDataset, error) {
	schema, rows := table.GetSchema(), table.GetRows()
	if len(schema.GetColumns()) == 0 {
		columns, err := wire.CountColumns(rows)
		if err != nil {
			return nil, err
		}
		schema = &concordv1.Schema{IdName: schema.GetIdName(), IdPosition: schema.GetIdPosition(), Holds: schema.GetHolds()}
		for range columns {
			schema.Columns = append(schema.Columns, &concordv1.Column{})
		}
	}
	stored, err := storeSchema(ctx, writer, schema)
	if err != nil {
		return nil, err
	}
	chunk, err := storeRows(ctx, writer, stored, 0, rows)
	stored.Chunks = []*nodev1.StoredChunk{chunk}
	return stored, err
}

func storeMessage(ctx context.Context, writer *blob.Writer, message proto.Message) (*nodev1.Blob, error) {
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	if err != nil { // text that is not UTF-8
		return nil, fault.Invalidf("%w", err)
	}
	return writer.Put(ctx, data)
}

func loadMessage(ctx context.Context, from blob.Keeper, b *nodev1.Blob, message proto.Message) error {
	return wire.ReadBlob(from.Read).Into(ctx, b, message)
}
