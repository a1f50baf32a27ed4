package server

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/node/blob"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

type modelService struct {
	concordv1.UnimplementedModelServiceServer
	*node
}

func presentModel(_ coordinator.View, record *nodev1.Record) *concordv1.StoredModel {
	return &concordv1.StoredModel{
		Id: record.GetId(), DisplayName: record.GetDisplayName(), Owner: record.GetOwner(), CreateTime: record.GetCreateTime(),
		SizeBytes: record.GetModel().GetSize(),
	}
}

func (s modelService) UploadModel(stream concordv1.ModelService_UploadModelServer) error {
	ctx := stream.Context()
	writer, done := callOf(ctx).Upload()
	defer done()
	first, err := stream.Recv()
	model := &nodev1.ModelRecord{}
	var pending []byte // gathers small pieces, so that they do not each become a blob
	for piece := first; err == nil; piece, err = stream.Recv() {
		if model.Size += int64(len(piece.GetData())); model.GetSize() > s.config.Limits.ModelBytes {
			return fault.TooLargef("the model is larger than the server's limit of %d bytes", s.config.Limits.ModelBytes)
		}
		if pending = append(pending, piece.GetData()...); len(pending) >= blob.PieceBytes {
			chunks, err := storeFile(ctx, writer, pending)
			if err != nil {
				return err
			}
			model.Chunks, pending = append(model.Chunks, chunks...), nil
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	if model.GetSize() == 0 {
		return fault.Invalidf("the model is empty")
	}
	chunks, err := storeFile(ctx, writer, pending)
	if err != nil {
		return err
	}
	model.Chunks = append(model.Chunks, chunks...)
	command, record, err := s.newCreate(callOf(ctx), state.Model, first)
	if err != nil {
		return err
	}
	record.Body = &nodev1.Record_Model{Model: model}
	stored, err := commit(ctx, command, presentModel)
	if err != nil {
		return err
	}
	return stream.SendAndClose(&concordv1.UploadModelResponse{Model: stored})
}

func (modelService) ListModels(ctx context.Context, request *concordv1.ListModelsRequest) (*concordv1.ListModelsResponse, error) {
	page, next, err := list(ctx, state.Model, request, presentModel)
	return &concordv1.ListModelsResponse{Models: page, NextPageToken: next}, err
}

func (modelService) DeleteModel(ctx context.Context, request *concordv1.DeleteModelRequest) (*concordv1.DeleteModelResponse, error) {
	return &concordv1.DeleteModelResponse{}, remove(ctx, state.Model, request.GetModel(), request.GetRequestId())
}

// storeFile stores bytes as a job's output holds a file.
func storeFile(ctx context.Context, writer *blob.Writer, data []byte) (chunks []*nodev1.Blob, err error) {
	for piece := range slices.Chunk(data, blob.PieceBytes) {
		chunk, err := storeMessage(ctx, writer, &concordv1.ResultChunk{Content: &concordv1.ResultChunk_Data{Data: piece}})
		if err != nil {
			return nil, err
		}
		chunks = append(chunks, chunk)
	}
	return chunks, nil
}
