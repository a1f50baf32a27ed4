package server

import (
	"cmp"
	"context"
	"sync"

	"google.golang.org/grpc"

	"golang.org/x/sync/semaphore"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// allowances bounds the bytes that each client has on their way to or from the server. The client sets
// their pace, so past its allowance its own further calls wait, and not the jobs of others.
type allowances struct {
	each     int64    // bytes
	byClient sync.Map // of *semaphore.Weighted
}

// take waits, calling beat, until a client may have so many more bytes on their way.
func (a *allowances) take(ctx context.Context, bytes int64, beat func() error) (release func(), err error) {
	found, _ := a.byClient.LoadOrStore(callOf(ctx).caller.name, semaphore.NewWeighted(a.each))
	allowance, _ := found.(*semaphore.Weighted)
	bytes = min(bytes, a.each)
	for ; err == nil; err = cmp.Or(ctx.Err(), beat()) {
		briefly, cancel := context.WithTimeout(ctx, watchHeartbeat)
		taken := bytes == 0 || allowance.Acquire(briefly, bytes) == nil
		cancel()
		if taken {
			return sync.OnceFunc(func() { allowance.Release(bytes) }), nil
		}
	}
	return nil, err
}

// bytesInFlight returns what a read of an output holds while its client does not read, or 0 if that is negligible.
func bytesInFlight(output *nodev1.Output) int64 {
	const copies, negligible = 3, 64 << 10                          // one being sent, and the next both as read and as encoded
	chunk := min(output.GetDerivation().GetSize(), maxReplyBytes/2) // as large as a derived one gets
	for _, stored := range output.GetChunks() {
		chunk = max(chunk, stored.GetSize())
	}
	if chunk <= negligible {
		return 0
	}
	return copies * chunk
}

// awaitUpload holds a Run back, before its request of unknown size is read, while too many of its client's are
// arriving. In the context that it returns, the call's uploaded says that the request has been stored.
func (n *node) awaitUpload(ctx context.Context, stream grpc.ServerStream) (context.Context, func(), error) {
	release, err := n.uploads.take(ctx, maxMessageBytes, func() error { return stream.SendMsg(waitingForMemory()) })
	c := callOf(ctx)
	c.uploaded = release
	return context.WithValue(ctx, callKey{}, c), release, err
}

func waitingForMemory() *concordv1.RunResponse {
	return &concordv1.RunResponse{Event: &concordv1.RunResponse_Progress{Progress: &concordv1.Progress{Waiting: "the coordinator's memory is in use"}}}
}
