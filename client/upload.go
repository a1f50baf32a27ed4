package client

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/node/wire"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const (
	// messageBytes leaves room for the rest of a request in gRPC's 4 MiB.
	messageBytes = 4<<20 - 4<<10
	pieceBytes   = 1 << 20
	// chunksInFlight keeps reading, sending and the server's disk all busy.
	chunksInFlight = 4
)

// Upload stores a table for any number of jobs. It sends chunks while it reads the next.
func (c *Client) Upload(ctx context.Context, name string, table Table) (*concordv1.Dataset, error) {
	created, err := c.Datasets.CreateDataset(ctx, &concordv1.CreateDatasetRequest{
		RequestId: rand.Text(), DisplayName: displayName(name), Schema: wire.EncodeSchema(table.Schema()),
	})
	if err != nil {
		return nil, err
	}
	id := created.GetDataset().GetId()
	rows, err := c.appendTable(ctx, upload{id, table.Schema(), created.GetSignsRows()}, table)
	var finished *concordv1.FinishDatasetResponse
	if err == nil {
		finished, err = c.Datasets.FinishDataset(ctx, &concordv1.FinishDatasetRequest{Dataset: id, Rows: int32(rows)})
	}
	if err != nil {
		tidy(ctx, c.DeleteDataset, id)
		return nil, err
	}
	return finished.GetDataset(), nil
}

// appendTable sends every chunk. Of several errors it returns the one in the
// earliest rows, so that a bad file always gets the same message.
func (c *Client) appendTable(ctx context.Context, to upload, table Table) (rows int, err error) {
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(chunksInFlight)
	var outcomes []*error
	for failed.Err() == nil {
		chunk, err := table.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		outcomes = append(outcomes, &err)
		if err != nil {
			break
		}
		first := rows
		rows += chunk.Rows
		group.Go(func() error { err = c.appendChunk(ctx, to, first, chunk); return err })
	}
	_ = group.Wait() // its error is among the outcomes
	for _, outcome := range outcomes {
		if *outcome != nil {
			return 0, *outcome
		}
	}
	return rows, ctx.Err()
}

// appendChunk sends a chunk, in halves if one message cannot hold it.
func (c *Client) appendChunk(ctx context.Context, to upload, first int, chunk *Chunk) error {
	rows := wire.EncodeRows(chunk)
	size := proto.Size(rows)
	switch {
	case chunk.Rows == 0:
		return nil
	case size <= messageBytes:
		if appended, err := c.appendSigned(ctx, to, first, rows); appended || err != nil {
			return err
		}
		_, err := c.Datasets.AppendRows(ctx, &concordv1.AppendRowsRequest{Dataset: to.id, FirstRow: int32(first), Rows: rows})
		return err
	case chunk.Rows == 1:
		return fault.Invalidf("row %d takes %d bytes, and the limit is %d", first+1, size, messageBytes)
	}
	half := chunk.Rows / 2
	if err := c.appendChunk(ctx, to, first, chunk.Slice(0, half)); err != nil {
		return err
	}
	return c.appendChunk(ctx, to, first+half, chunk.Slice(half, chunk.Rows))
}

// UploadModel stores the contents of a model file for any number of jobs.
func (c *Client) UploadModel(ctx context.Context, name string, model []byte) (*concordv1.StoredModel, error) {
	request := rand.Text()
	var response *concordv1.UploadModelResponse
	err := c.servers.retry(ctx, func(ctx context.Context, a *attempt) error {
		stream, err := concordv1.NewModelServiceClient(a.connection).UploadModel(ctx)
		if err != nil {
			return err
		}
		for piece := range slices.Chunk(model, pieceBytes) {
			message := &concordv1.UploadModelRequest{RequestId: request, DisplayName: displayName(name), Data: piece}
			if a.watch(func() error { return stream.Send(message) }) != nil {
				break // CloseAndRecv gives the reason
			}
		}
		return a.await(func() (err error) { response, err = stream.CloseAndRecv(); return err })
	})
	return response.GetModel(), err
}

// DeleteDataset frees a dataset. Jobs that were created with it still finish.
func (c *Client) DeleteDataset(ctx context.Context, id string) error {
	_, err := c.Datasets.DeleteDataset(ctx, &concordv1.DeleteDatasetRequest{Dataset: id, RequestId: rand.Text()})
	return err
}

// DeleteModel frees a stored model. Jobs that were created with it still finish.
func (c *Client) DeleteModel(ctx context.Context, id string) error {
	_, err := c.Models.DeleteModel(ctx, &concordv1.DeleteModelRequest{Model: id, RequestId: rand.Text()})
	return err
}

// tidy removes what a call no longer needs, even if ctx has ended. A failure
// costs only space, so it does not spoil the call's own outcome.
func tidy(ctx context.Context, remove func(context.Context, string) error, id string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	_ = remove(ctx, id)
}

// displayName fits any text, such as a list of files, into a name.
func displayName(name string) string {
	const limit = 256
	return strings.ToValidUTF8(name[:min(len(name), limit)], "")
}
