package server

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/node/blob"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func describeOutput(output *nodev1.Output) *concordv1.OutputInfo {
	stored, d := output.GetChunks(), output.GetDerivation()
	return &concordv1.OutputInfo{Name: output.GetName(), Chunks: int32(len(stored)) + d.GetChunks(), SizeBytes: blob.Size(stored) + d.GetSize()}
}

// sendChunks sends an output's chunks from first on, and calls beat while it waits for memory.
func (n *node) sendChunks(ctx context.Context, output *nodev1.Output, first int, send func(*concordv1.ResultChunk) error, beat func() error) error {
	release, err := n.downloads.take(ctx, bytesInFlight(output), beat)
	if err != nil {
		return err
	}
	defer release()
	blobs, stored, d := callOf(ctx).Blobs(), output.GetChunks(), output.GetDerivation()
	for _, b := range stored[min(first, len(stored)):] {
		data, err := blobs.Read(ctx, b)
		if err != nil {
			return err
		}
		chunk := new(concordv1.ResultChunk)
		if err := proto.Unmarshal(data, chunk); err != nil {
			return err
		}
		if err := send(chunk); err != nil {
			return err
		}
	}
	if d == nil {
		return nil
	}
	read := &derivedRead{call: callOf(ctx), Derivation: d, send: send, next: max(0, first-len(stored))}
	return read.run(ctx, beat)
}
