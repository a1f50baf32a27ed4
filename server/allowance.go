package server

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// allowances bounds the chunks that each client has on their way to it. gRPC keeps them for as long as
// the client does not read, so its further reads wait, and not the jobs of others.
type allowances struct {
	each     int64    // bytes
	byClient sync.Map // of *semaphore.Weighted
}

// take waits, calling beat, until a client may read an output.
func (a *allowances) take(ctx context.Context, client string, output *nodev1.Output, beat func() error) (release func(), err error) {
	const copies, negligible = 3, 64 << 10                          // one being sent, and the next both as read and as encoded
	chunk := min(output.GetDerivation().GetSize(), maxReplyBytes/2) // as large as a derived one gets
	for _, stored := range output.GetChunks() {
		chunk = max(chunk, stored.GetSize())
	}
	if chunk <= negligible {
		return func() {}, nil
	}
	found, _ := a.byClient.LoadOrStore(client, semaphore.NewWeighted(a.each))
	allowance, _ := found.(*semaphore.Weighted)
	weight := min(copies*chunk, a.each)
	for ; err == nil; err = cmp.Or(ctx.Err(), beat()) {
		briefly, cancel := context.WithTimeout(ctx, watchHeartbeat)
		taken := allowance.Acquire(briefly, weight) == nil
		cancel()
		if taken {
			return func() { allowance.Release(weight) }, nil
		}
	}
	return nil, err
}
