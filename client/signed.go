package client

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/signed"
	"github.com/concord/concord/internal/node/wire"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// upload is a dataset on its way to a server.
type upload struct {
	id     string
	schema *Schema
	signs  bool // the server may give URLs for its chunks
}

// appendSigned puts a chunk straight into the store. If it reports false without an error, the chunk must
// go to the server, which counts it once and says what is wrong with it, if anything is.
func (c *Client) appendSigned(ctx context.Context, to upload, first int, rows *concordv1.Rows) (appended bool, err error) {
	if !to.signs || proto.Size(rows) < signed.MinBytes || !c.route.Open() {
		return false, nil
	}
	numbers, texts := to.schema.Widths()
	data, precision, unfit := wire.MarshalRows(rows)
	if unfit != nil || wire.CheckRows(rows, first, numbers, texts, func() *concordv1.Schema { return nil }) != nil {
		return false, nil
	}
	leave, err := c.Datasets.SignRows(ctx, &concordv1.SignRowsRequest{Dataset: to.id, Size: int64(len(data)), Crc32C: blob.Checksum(data), Md5: signed.MD5(data)})
	if leave.GetUrl() != nil && c.route.Put(ctx, leave.GetUrl(), data) == nil {
		uploaded := &concordv1.UploadedRows{Upload: leave.GetUpload(), Count: rows.GetCount(), Precision: int32(precision), HasIds: len(rows.GetIds()) > 0}
		_, err = c.Datasets.AppendRows(ctx, &concordv1.AppendRowsRequest{Dataset: to.id, FirstRow: int32(first), Uploaded: uploaded})
		appended = err == nil
	}
	if status.Code(err) == codes.Unavailable { // the client's patience has run out
		return false, err
	}
	return appended, nil
}

// errReadAgain asks for the rest of an output anew, with fresh URLs or without any.
var errReadAgain = errors.New("read again")

// fetchChunk returns the chunk at a URL.
func (c *Client) fetchChunk(ctx context.Context, url *concordv1.SignedUrl) (*concordv1.ResultChunk, error) {
	data, err := c.route.Get(ctx, url)
	if err != nil {
		return nil, err
	}
	chunk := new(concordv1.ResultChunk)
	return chunk, proto.Unmarshal(data, chunk)
}
