package wire

import (
	"context"

	"google.golang.org/protobuf/proto"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// ReadBlob returns the bytes of a blob.
type ReadBlob func(context.Context, *nodev1.Blob) ([]byte, error)

// Into decodes a blob.
func (read ReadBlob) Into(ctx context.Context, blob *nodev1.Blob, message proto.Message) error {
	data, err := read(ctx, blob)
	if err != nil {
		return err
	}
	return proto.Unmarshal(data, message)
}

// AppendFile appends the data of blobs that each hold a ResultChunk.
func (read ReadBlob) AppendFile(ctx context.Context, file []byte, blobs []*nodev1.Blob) ([]byte, error) {
	for _, blob := range blobs {
		var chunk concordv1.ResultChunk
		if err := read.Into(ctx, blob, &chunk); err != nil {
			return nil, err
		}
		file = append(file, chunk.GetData()...)
	}
	return file, nil
}
