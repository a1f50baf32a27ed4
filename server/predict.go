package server

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/live"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/failure"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// namedModel is what a model's name stands for: the blobs of an upload or of a job's output, or else a stream.
type namedModel struct {
	info   *concordv1.StoredModel
	chunks []*nodev1.Blob
	stream *live.Stream
}

// findModel keeps the model in the store until ctx ends.
func (n *node) findModel(ctx context.Context, name string) (found namedModel, err error) {
	c := callOf(ctx)
	var stream *concordv1.Stream
	err = c.Find(ctx, func(v coordinator.View) (err error) {
		if found.chunks, err = v.FindModel(c.caller.viewer(), name); err == nil {
			found.info = presentModel(v, v.Record(name))
			v.Hold(ctx, found.chunks)
		}
		if !failure.NotFound.Is(err) {
			return err
		}
		record, missing := v.FindStream(c.caller.viewer(), c.caller.name, name)
		if missing != nil {
			return err
		}
		found.info, stream = presentModel(v, record), presentStream(v, record)
		return nil
	})
	if stream != nil {
		found.stream = n.hubOf(c.Leader).Open(ctx, stream)
	}
	return found, err
}

func (s modelService) Predict(ctx context.Context, request *concordv1.PredictRequest) (*concordv1.PredictResponse, error) {
	if rows := request.GetTable().GetRows().GetCount(); rows > maxPredicted {
		return nil, fault.TooLargef("the table has %d rows, and Predict takes at most %d: create a predict job", rows, maxPredicted)
	}
	if request.GetModel() == "" {
		return nil, fault.Invalidf("the request names no model")
	}
	model, err := s.findModel(ctx, request.GetModel())
	var response *concordv1.PredictResponse
	switch {
	case err != nil:
	case model.stream != nil && request.GetCenter():
		err = fault.Invalidf("%s is a stream, whose model cannot centre the data", request.GetModel())
	case model.stream != nil:
		response, err = s.predictByStream(ctx, model.stream, request)
	case request.GetVersion() != 0:
		err = fault.Invalidf("%s is no stream, so it has no versions", request.GetModel())
	default:
		response, err = s.predictByJob(ctx, request)
	}
	if proto.Size(response) > maxReplyBytes { // the caller has them, in the same order
		response.Labels.Ids = nil
	}
	return response, err
}

func (n *node) predictByStream(ctx context.Context, stream *live.Stream, request *concordv1.PredictRequest) (*concordv1.PredictResponse, error) {
	leave, err := n.enterRun(callOf(ctx))
	if err != nil {
		return nil, err
	}
	defer leave()
	return stream.Predict(ctx, request)
}

func (n *node) predictByJob(ctx context.Context, request *concordv1.PredictRequest) (*concordv1.PredictResponse, error) {
	spec := &concordv1.JobSpec{Model: request.GetModel(), Kind: &concordv1.JobSpec_Predict{Predict: &concordv1.PredictOptions{Center: request.GetCenter()}}}
	inline := &concordv1.RunRequest{Spec: spec, Table: request.GetTable()}
	request.Table = nil // so that it can go once it is stored
	reply := &concordv1.PredictResponse{Labels: &concordv1.Labels{}}
	err := n.run(ctx, inline, func(response *concordv1.RunResponse) error {
		proto.Merge(reply.GetLabels(), response.GetChunk().GetLabels())
		reply.Absent += response.GetSummary().GetPredict().GetAbsent()
		return nil
	})
	return reply, err
}

func (s modelService) GetModel(ctx context.Context, request *concordv1.GetModelRequest) (*concordv1.GetModelResponse, error) {
	found, err := s.findModel(ctx, request.GetModel())
	if err != nil {
		return nil, err
	}
	if found.stream != nil {
		model, version, err := found.stream.Model(ctx)
		if err != nil {
			return nil, err
		}
		found.info.SizeBytes, found.info.CreateTime = version.GetModel().GetSize(), version.GetVersion().GetCreateTime()
		response := describeModel(found.info, model)
		response.K, response.Version = int32(len(version.GetVersion().GetClusters())), version.GetVersion().GetNumber()
		return response, nil
	}
	c := callOf(ctx)
	var model *wire.StoredModel
	err = c.WithMemory(ctx, 0, nil, func(ctx context.Context) (err error) {
		model, err = ensemble.SharedModel(ctx, cachedBlobs{readOnly{c.Blobs()}, s.cache}, found.chunks)
		return err
	})
	if err != nil {
		return nil, err
	}
	if found.info.GetSizeBytes() == 0 { // a job's
		found.info.SizeBytes = blob.Size(found.chunks)
	}
	return describeModel(found.info, model), nil
}

// cachedBlobs is a plan.Blobs and a plan.Cache.
type cachedBlobs struct {
	readOnly
	*blob.Cache
}

func describeModel(info *concordv1.StoredModel, model *wire.StoredModel) *concordv1.GetModelResponse {
	response := &concordv1.GetModelResponse{Model: info, K: int32(model.Votes.K), IdColumn: model.Recipe.IDName}
	for _, column := range slices.Concat(model.Recipe.Numbers, model.Recipe.Categories) {
		if column.Name != "" {
			response.Columns = append(response.Columns, column.Name)
		}
	}
	if proto.Size(response) > maxReplyBytes {
		response.Columns = nil
	}
	return response
}
