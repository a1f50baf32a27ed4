package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"sync/atomic"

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

// Feed sends a table to a stream as its rows come, at a pace that refits can follow,
// and hands over each batch's labels. At a bad row it stops reading, hands over
// the labels of all that the stream has taken, and returns the error.
func (c *Client) Feed(ctx context.Context, stream *concordv1.Stream, table Table, handle func(Labelled) error) error {
	ctx, end := context.WithCancel(ctx)
	defer end()
	p := c.Produce(ctx, stream.GetId(), ProducerOptions{Schema: table.Schema(), Pace: true})
	chunks, refused := make(chan *Chunk), make(chan struct{})
	var unreadable atomic.Pointer[error]
	go func() {
		defer close(chunks)
		if err := readPieces(ctx, table, batchRows(stream.GetOptions()), chunks); !errors.Is(err, io.EOF) {
			unreadable.Store(&err)
		}
	}()
	go p.sendAll(chunks, refused)
	var refusal error
	for {
		labelled, err := p.Receive()
		switch {
		case err == nil:
			if err := handle(labelled); err != nil {
				return err
			}
		case labelled.Batch != nil && refusal == nil:
			refusal = err
			close(refused)
		case labelled.Batch != nil:
		case !errors.Is(err, io.EOF):
			return err
		default:
			return cmp.Or(refusal, *cmp.Or(unreadable.Load(), new(error)))
		}
	}
}

// batchRows keeps a batch small beside the window, as it is labelled by one version.
func batchRows(o *concordv1.StreamOptions) int {
	const maxItems = 2048
	if o.GetWindow() == 0 {
		return maxItems
	}
	return min(max(int(o.GetWindow())/8, 1), maxItems)
}

func readPieces(ctx context.Context, table Table, rows int, to chan<- *Chunk) error {
	for {
		chunk, err := table.Next()
		if err != nil {
			return err
		}
		for lo := 0; lo < chunk.Rows; lo += rows {
			select {
			case to <- chunk.Slice(lo, min(chunk.Rows, lo+rows)):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}

// sendAll sends batches until there are no more or stop is closed, and then closes.
func (p *Producer) sendAll(batches <-chan *Chunk, stop <-chan struct{}) {
	defer p.CloseSend()
	for {
		select {
		case batch, more := <-batches:
			if !more || p.Send(batch) != nil {
				return
			}
		case <-stop:
			return
		case <-p.ended:
			return
		}
	}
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
