package client

import (
	"cmp"
	"context"
	"crypto/rand"

	"google.golang.org/protobuf/proto"

	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// StreamRequest describes a stream.
type StreamRequest struct {
	Name    string
	Options *concordv1.StreamOptions
	Model   []byte // a model file's contents to start from, unless Options names a model
	// Reuse takes the stream of that name if there is one, unless it differs in an option that is set.
	Reuse bool
}

// CreateStream makes a stream, which lasts until it is deleted.
func (c *Client) CreateStream(ctx context.Context, request StreamRequest) (*concordv1.Stream, error) {
	options := proto.CloneOf(cmp.Or(request.Options, &concordv1.StreamOptions{}))
	if request.Model != nil {
		model, err := c.UploadModel(ctx, request.Name, request.Model)
		if err != nil {
			return nil, err
		}
		defer tidy(ctx, c.DeleteModel, model.GetId())
		options.Model = model.GetId()
	}
	created, err := c.Streams.CreateStream(ctx, &concordv1.CreateStreamRequest{RequestId: rand.Text(), Name: request.Name, Options: options, Reuse: request.Reuse})
	return created.GetStream(), err
}

// DeleteStream frees a stream's items and models.
func (c *Client) DeleteStream(ctx context.Context, stream string) error {
	_, err := c.Streams.DeleteStream(ctx, &concordv1.DeleteStreamRequest{Stream: stream, RequestId: rand.Text()})
	return err
}

// WatchStream hands over each of a stream's versions after the given one, in order, until ctx ends or handle fails.
func (c *Client) WatchStream(ctx context.Context, stream string, after int64, handle func(*concordv1.StreamVersion) error) error {
	return c.servers.retry(ctx, func(ctx context.Context, a *attempt) error {
		call, err := concordv1.NewStreamServiceClient(a.connection).WatchStream(ctx, &concordv1.WatchStreamRequest{Stream: stream, AfterVersion: after})
		if err != nil {
			return err
		}
		return each(a, call, func(response *concordv1.WatchStreamResponse) error {
			if response.GetVersion() == nil {
				return nil
			}
			after = response.GetVersion().GetNumber()
			return handle(response.GetVersion())
		})
	})
}

// ReadLabels hands over the current labels of a stream's retained items, oldest first and all by one version.
func (c *Client) ReadLabels(ctx context.Context, stream string, handle func(labels *concordv1.Labels, version int64) error) error {
	var next, version int64
	return c.servers.retry(ctx, func(ctx context.Context, a *attempt) error {
		request := &concordv1.ReadLabelsRequest{Stream: stream, FromOffset: next, Version: version}
		call, err := concordv1.NewStreamServiceClient(a.connection).ReadLabels(ctx, request)
		if err != nil {
			return err
		}
		return each(a, call, func(response *concordv1.ReadLabelsResponse) error {
			if response.GetLabels() == nil {
				return nil
			}
			next, version = response.GetNextOffset(), response.GetVersion()
			return handle(response.GetLabels(), version)
		})
	})
}
