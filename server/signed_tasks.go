package server

import (
	"context"
	"sync"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/internal/node/blob"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// grant is what the holder of a lease may get URLs for: to read its task's inputs, and to read and write in its scope.
type grant struct {
	scope  string
	inputs func() map[string]bool
}

// grants holds the leases of one worker's stream, by number.
type grants struct {
	holder  string
	byLease sync.Map // of grant
}

// openGrants returns the grants of a new stream, which last until ctx ends.
func (n *node) openGrants(ctx context.Context) *grants {
	g := &grants{holder: callOf(ctx).caller.name}
	n.grants.Store(g, nil)
	context.AfterFunc(ctx, func() { n.grants.Delete(g) })
	return g
}

func (g *grants) add(assignment *nodev1.Assignment) {
	if assignment == nil {
		return
	}
	g.byLease.Store(assignment.GetLease(), grant{assignment.GetScope(), sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for _, b := range blob.In(assignment.GetTask()) {
			names[b.GetName()] = true
		}
		return names
	})})
}

func (g *grants) end(result *nodev1.Result) {
	if result != nil {
		g.byLease.Delete(result.GetLease())
	}
}

// granted reports whether one of the caller's leases allows something.
func (n *node) granted(ctx context.Context, allows func(grant) bool) bool {
	for key := range n.grants.Range {
		if g, _ := key.(*grants); g.holder == callOf(ctx).caller.name {
			for _, value := range g.byLease.Range {
				if lease, _ := value.(grant); allows(lease) {
					return true
				}
			}
		}
	}
	return false
}

func (n *node) mayRead(ctx context.Context, b *nodev1.Blob) bool {
	return n.granted(ctx, func(g grant) bool { return g.scope == blob.Scope(b.GetName()) || g.inputs()[b.GetName()] })
}

func (s workerService) SignBlob(ctx context.Context, request *nodev1.SignBlobRequest) (*nodev1.SignBlobResponse, error) {
	scope, leased := blob.Scope(request.GetBlob().GetName()), false
	callOf(ctx).Peek(func(v coordinator.View) { leased = v.Scheduler().Leased(scope) })
	if !leased || !s.granted(ctx, func(g grant) bool { return g.scope == scope }) {
		return &nodev1.SignBlobResponse{}, nil
	}
	return &nodev1.SignBlobResponse{Url: s.signer.put(ctx, request.GetBlob(), request.GetMd5())}, nil
}
