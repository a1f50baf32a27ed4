package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"unicode"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/live"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/core/fault"
	streamjob "github.com/concord/concord/internal/job/stream"
	"github.com/concord/concord/internal/method/online"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/failure"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const maxStreamName = 128

type streamService struct {
	concordv1.UnimplementedStreamServiceServer
	*node
}

// hubs holds the *live.Hub of each leader whose epoch has not ended. Its zero value has none.
type hubs struct{ byLeader sync.Map }

func (n *node) hubOf(leader *coordinator.Leader) *live.Hub {
	config := live.Config{Build: n.build, MaxSize: n.config.Limits.DatasetBytes, Memory: n.capacity.Memory, Logger: n.config.Logger}
	found, known := n.hubs.byLeader.LoadOrStore(leader, live.NewHub(leader, config))
	if !known {
		context.AfterFunc(leader.Context(), func() { n.hubs.byLeader.Delete(leader) })
	}
	hub, _ := found.(*live.Hub)
	return hub
}

func presentStream(_ coordinator.View, record *nodev1.Record) *concordv1.Stream {
	s := record.GetStream()
	return &concordv1.Stream{
		Id: record.GetId(), Name: record.GetDisplayName(), Owner: record.GetOwner(), CreateTime: record.GetCreateTime(),
		Options: s.GetOptions(), Items: s.GetItems(), Version: wire.CurrentVersion(s).GetVersion(), Problem: s.GetProblem(),
	}
}

// findStream returns a stream by its name or id, with every change acknowledged before the call.
func findStream(ctx context.Context, name string) (stream *concordv1.Stream, err error) {
	c := callOf(ctx)
	err = c.Read(ctx, func(v coordinator.View) error {
		record, err := v.FindStream(c.caller.viewer(), c.caller.name, name)
		if err == nil {
			stream = presentStream(v, record)
		}
		return err
	})
	return stream, err
}

// openStream is findStream that also has the stream's refits go on, as they may not have since the last election.
func (s streamService) openStream(ctx context.Context, name string) (*live.Stream, *concordv1.Stream, error) {
	stream, err := findStream(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	return s.hubOf(callOf(ctx).Leader).Open(ctx, stream), stream, nil
}

// streamCreation is a CreateStreamRequest as newCreate takes it.
type streamCreation struct{ *concordv1.CreateStreamRequest }

func (c streamCreation) GetDisplayName() string { return c.GetName() }

func (s streamService) CreateStream(ctx context.Context, request *concordv1.CreateStreamRequest) (*concordv1.CreateStreamResponse, error) {
	c, options := callOf(ctx), proto.CloneOf(cmp.Or(request.GetOptions(), &concordv1.StreamOptions{}))
	if proto.Size(options.GetPreparation()) == 0 {
		options.Preparation = nil
	}
	command, record, err := s.newCreate(c, state.Stream, streamCreation{request})
	if err := cmp.Or(checkStreamName(request.GetName()), err, checkSpec(&concordv1.JobSpec{Preparation: options.GetPreparation()}), streamjob.Check(options)); err != nil {
		return nil, err
	}
	if request.GetReuse() {
		if response, err := reuseStream(ctx, request.GetName(), options); !failure.NotFound.Is(err) {
			return response, err
		}
	}
	writer, done := c.Upload()
	defer done()
	created := &nodev1.StreamRecord{Options: options}
	if options.GetModel() != "" {
		version, err := borrowModel(ctx, writer, options.GetModel())
		if err != nil {
			return nil, err
		}
		created.Versions = []*nodev1.StoredVersion{version}
	}
	record.Body = &nodev1.Record_Stream{Stream: created}
	stream, err := commit(ctx, command, presentStream)
	if request.GetReuse() && failure.AlreadyExists.Is(err) {
		return reuseStream(ctx, request.GetName(), options)
	}
	return &concordv1.CreateStreamResponse{Stream: stream}, err
}

func checkStreamName(name string) error {
	foreign := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	}
	if name == "" || len(name) > maxStreamName || strings.ContainsFunc(name, foreign) {
		return fault.Invalidf("a stream's name is 1 to %d letters, digits and ._- which %.140q is not", maxStreamName, name)
	}
	return nil
}

// reuseStream returns a stream unless it differs in one of the options that are set. A
// model only says how a stream starts, and each upload of one has an id of its own.
func reuseStream(ctx context.Context, name string, options *concordv1.StreamOptions) (*concordv1.CreateStreamResponse, error) {
	stream, err := findStream(ctx, name)
	if err != nil {
		return nil, err
	}
	has := stream.GetOptions().ProtoReflect()
	for field, value := range options.ProtoReflect().Range {
		if !value.Equal(has.Get(field)) && (field.Name() != "model" || !has.Has(field)) {
			return nil, fault.Invalidf("the stream %q exists with another value of %s: leave that option out, or use another name", name, field.Name())
		}
	}
	return &concordv1.CreateStreamResponse{Stream: stream}, nil
}

// borrowModel copies a stored model, or a job's, as a stream's first version.
func borrowModel(ctx context.Context, writer *blob.Writer, id string) (*nodev1.StoredVersion, error) {
	c := callOf(ctx)
	var chunks []*nodev1.Blob
	err := c.Find(ctx, func(v coordinator.View) (err error) {
		chunks, err = v.FindModel(c.caller.viewer(), id)
		v.Hold(ctx, chunks)
		return err
	})
	if err != nil {
		return nil, err
	}
	file, err := wire.ReadBlob(c.Blobs().Read).AppendFile(ctx, nil, chunks)
	if err != nil {
		return nil, err
	}
	model, err := wire.DecodeModel(file)
	if err != nil {
		return nil, err
	}
	if model.Numbers == nil {
		return nil, fault.Invalidf("the model is cut short")
	}
	stored, err := wire.EncodeVersion(online.Succession{Lineage: *online.Borrow(model.Numbers, model.LastNumber)})
	if err == nil {
		stored.Version.Number, stored.Version.CreateTime = 1, timestamppb.Now()
		stored.Model, err = writer.Put(ctx, file)
	}
	return stored, err
}

func (s streamService) GetStream(ctx context.Context, request *concordv1.GetStreamRequest) (*concordv1.GetStreamResponse, error) {
	opened, stream, err := s.openStream(ctx, request.GetStream())
	response := &concordv1.GetStreamResponse{Stream: stream}
	if err != nil || !request.GetWithSchema() {
		return response, err
	}
	schema, err := opened.Schema(ctx)
	if schema != nil {
		if response.Schema = wire.EncodeSchema(schema); proto.Size(response) > maxReplyBytes {
			response.Schema = nil
		}
	}
	return response, err
}

func (streamService) ListStreams(ctx context.Context, request *concordv1.ListStreamsRequest) (*concordv1.ListStreamsResponse, error) {
	page, next, err := list(ctx, state.Stream, request, presentStream)
	return &concordv1.ListStreamsResponse{Streams: page, NextPageToken: next}, err
}

func (streamService) DeleteStream(ctx context.Context, request *concordv1.DeleteStreamRequest) (*concordv1.DeleteStreamResponse, error) {
	key, err := callOf(ctx).requestKey("delete the stream "+request.GetStream(), request.GetRequestId())
	if err != nil {
		return nil, err
	}
	// Without a stream the command still goes through, as it may be a repeat.
	stream, err := findStream(ctx, request.GetStream())
	if err == nil || failure.NotFound.Is(err) {
		_, err = change(ctx, &nodev1.Command{
			RequestKey: key, Record: cmp.Or(stream.GetId(), request.GetStream()),
			Change: &nodev1.Command_Delete{Delete: &nodev1.Delete{Kind: string(state.Stream)}},
		})
	}
	return &concordv1.DeleteStreamResponse{}, err
}

func (s streamService) AppendItems(rpc concordv1.StreamService_AppendItemsServer) error {
	first, err := rpc.Recv()
	if errors.Is(err, io.EOF) {
		return nil
	}
	if err := cmp.Or(err, checkText("producer", first.GetProducer(), maxRequestID)); err != nil {
		return err
	}
	stream, _, err := s.openStream(rpc.Context(), first.GetStream())
	if err != nil {
		return err
	}
	return stream.Append(rpc.Context(), first, rpc)
}

func (s streamService) WatchStream(request *concordv1.WatchStreamRequest, rpc concordv1.StreamService_WatchStreamServer) error {
	stream, _, err := s.openStream(rpc.Context(), request.GetStream())
	if err != nil {
		return err
	}
	return stream.Watch(rpc.Context(), request.GetAfterVersion(), rpc.Send)
}

func (s streamService) ReadLabels(request *concordv1.ReadLabelsRequest, rpc concordv1.StreamService_ReadLabelsServer) error {
	stream, _, err := s.openStream(rpc.Context(), request.GetStream())
	if err != nil {
		return err
	}
	return stream.ReadLabels(rpc.Context(), request, rpc.Send)
}

func (s streamService) RemoveItems(ctx context.Context, request *concordv1.RemoveItemsRequest) (*concordv1.RemoveItemsResponse, error) {
	stream, _, err := s.openStream(ctx, request.GetStream())
	if err != nil {
		return nil, err
	}
	removed, err := stream.Remove(ctx, request.GetIds())
	return &concordv1.RemoveItemsResponse{Removed: int32(removed)}, err
}
