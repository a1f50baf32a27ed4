package server

import (
	"context"
	"errors"
	"runtime"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/internal/blob"
	"github.com/concord/concord/internal/job"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func describeOutput(output *nodev1.Output) *concordv1.OutputInfo {
	stored, d := output.GetChunks(), output.GetDerivation()
	return &concordv1.OutputInfo{Name: output.GetName(), Chunks: int32(len(stored)) + d.GetChunks(), SizeBytes: blob.Size(stored) + d.GetSize()}
}

// sendChunks sends an output's chunks from first on, and calls beat while it waits for memory.
func sendChunks(ctx context.Context, output *nodev1.Output, first int, decode chunkDecoder, send func(*concordv1.ResultChunk) error, beat func() error) error {
	blobs, stored, d := callOf(ctx).Blobs(), output.GetChunks(), output.GetDerivation()
	for _, b := range stored[min(first, len(stored)):] {
		data, err := blobs.Read(ctx, b)
		if err != nil {
			return err
		}
		chunk := new(concordv1.ResultChunk)
		if err := decode(data, chunk); err != nil {
			return err
		}
		if err := send(chunk); err != nil {
			return err
		}
	}
	if d == nil {
		return nil
	}
	memory := d.GetMemory() + int64(runtime.GOMAXPROCS(0))*d.GetThreadMemory()
	return withMemory(ctx, memory, beat, func() error { return job.Derive(ctx, readOnly{blobs}, d, max(0, first-len(stored)), send) })
}

// chunkDecoder makes a message of a stored chunk.
type chunkDecoder func([]byte, proto.Message) error

// leaveEncoded is the chunkDecoder of chunks that are bound for the network. Their bytes
// go out as they were stored, as fields that the message does not know.
func leaveEncoded(data []byte, chunk proto.Message) error {
	chunk.ProtoReflect().SetUnknown(data)
	return nil
}

// withMemory calls do once the scheduler has set memory aside for it, and beat until then.
func withMemory(ctx context.Context, memory int64, beat, do func() error) error {
	c, granted := callOf(ctx), make(chan struct{})
	var release func()
	c.Peek(func(v coordinator.View) { release = v.Scheduler().Reserve(memory, func() { close(granted) }) })
	defer c.Peek(func(coordinator.View) { release() })
	for {
		select {
		case <-granted:
			return do()
		case <-time.After(watchHeartbeat):
			if err := beat(); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// readOnly is the job.Blobs of a derivation.
type readOnly struct{ keeper blob.Keeper }

func (r readOnly) Get(ctx context.Context, b *nodev1.Blob) ([]byte, error) {
	return r.keeper.Read(ctx, b)
}

func (readOnly) Put(context.Context, []byte) (*nodev1.Blob, error) { return nil, errors.ErrUnsupported }
