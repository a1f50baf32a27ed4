package client

import (
	"context"
	"errors"
	"io"

	"github.com/concord/concord/internal/node/wire"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Predict labels a table with a model that the server has: a job's or an uploaded one, by its id, or a stream's
// current one, by the stream's name or id. It needs no worker and waits for no job, and it adds nothing to a stream.
// It hands over the labels chunk by chunk, and all are by one version of a stream.
func (c *Client) Predict(ctx context.Context, model string, table Table, handle func(*concordv1.PredictResponse) error) error {
	const maxRows = 100_000
	schema := wire.EncodeSchema(table.Schema())
	var version int64
	for before := 0; ; {
		chunk, err := table.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		for lo := 0; lo < chunk.Rows; lo += maxRows {
			rows := wire.EncodeRows(chunk.Slice(lo, min(chunk.Rows, lo+maxRows)))
			request := &concordv1.PredictRequest{Model: model, Table: &concordv1.Table{Schema: schema, Rows: rows}, Version: version, FirstRow: int32(before + lo)}
			response, err := c.Models.Predict(ctx, request)
			if err != nil {
				return err
			}
			version, response.Labels.Ids = response.GetVersion(), rows.GetIds() // a large reply leaves them out
			if err := handle(response); err != nil {
				return err
			}
		}
		before += chunk.Rows
	}
}
