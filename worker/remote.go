package worker

import (
	"context"

	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/signed"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// remoteBlobs is the store, as reached by signed URLs or, failing that, through a coordinator.
type remoteBlobs struct {
	client nodev1.WorkerServiceClient
	route  *signed.Route
	signs  bool // the leader may give URLs
}

func (r remoteBlobs) wantsURL(b *nodev1.Blob) bool {
	return r.signs && b.GetSize() >= signed.MinBytes && r.route.Open()
}

func (r remoteBlobs) Read(ctx context.Context, b *nodev1.Blob) ([]byte, error) {
	return r.read(ctx, b, r.wantsURL(b))
}

func (r remoteBlobs) read(ctx context.Context, b *nodev1.Blob, byURL bool) ([]byte, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := r.client.ReadBlob(ctx, &nodev1.ReadBlobRequest{Blob: b, SignedUrl: byURL})
	if err != nil {
		return nil, err
	}
	if !byURL {
		return blob.Receive(stream.Recv, b)
	}
	first, err := stream.Recv()
	if err != nil {
		return nil, err
	}
	if first.GetUrl() == nil {
		return blob.Receive(func() (*nodev1.ReadBlobResponse, error) {
			if held := first; held != nil {
				first = nil
				return held, nil
			}
			return stream.Recv()
		}, b)
	}
	if data, err := r.route.Get(ctx, first.GetUrl()); err == nil {
		return data, nil
	}
	return r.read(ctx, b, false) // only the leader's own reading can tell that a blob is damaged
}

// writeByURL reports whether the blob is stored. If that is in doubt, the leader stores the same bytes again.
func (r remoteBlobs) writeByURL(ctx context.Context, b *nodev1.Blob, data []byte) bool {
	leave, err := r.client.SignBlob(ctx, &nodev1.SignBlobRequest{Blob: b, Md5: signed.MD5(data)})
	return err == nil && leave.GetUrl() != nil && r.route.Put(ctx, leave.GetUrl(), data) == nil
}

func (r remoteBlobs) Write(ctx context.Context, b *nodev1.Blob, data []byte) error {
	if r.wantsURL(b) && r.writeByURL(ctx, b, data) {
		return nil
	}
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
