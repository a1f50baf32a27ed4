package worker

import (
	"context"

	"github.com/concord/concord/internal/node/blob"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// remoteBlobs is the store, as reached through a coordinator.
type remoteBlobs struct{ client nodev1.WorkerServiceClient }

func (r remoteBlobs) Read(ctx context.Context, b *nodev1.Blob) ([]byte, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := r.client.ReadBlob(ctx, &nodev1.ReadBlobRequest{Blob: b})
	if err != nil {
		return nil, err
	}
	return blob.Receive(stream.Recv, b)
}

func (r remoteBlobs) Write(ctx context.Context, b *nodev1.Blob, data []byte) error {
	stream, err := r.client.WriteBlob(ctx)
	if err != nil {
		return err
	}
	// CloseAndRecv says why a Send failed.
	if stream.Send(&nodev1.WriteBlobRequest{Blob: b}) == nil {
		_ = blob.Send(data, func(piece []byte) error { return stream.Send(&nodev1.WriteBlobRequest{Data: piece}) })
	}
	_, err = stream.CloseAndRecv()
	return err
}
