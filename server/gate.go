package server

import (
	"cmp"
	"context"
	"runtime/debug"
	"strings"
	"time"

	concordv1 "github.com/concord/concord/proto/concord/v1"

	"github.com/concord/concord/internal/node/store"

	"github.com/concord/concord/internal/core/memory"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/replica"
	"github.com/concord/concord/internal/node/failure"
)

// leaderWait is how long a call waits for an election. It is well under the
// three seconds after which clients give up on a silent server.
const leaderWait = time.Second

// gated is one call, unary or streaming, at the gate.
type gated struct {
	method    string
	streaming bool
	handle    func(context.Context) error
	forward   func(context.Context, grpc.ClientConnInterface) error
}

func (n *node) gateUnary(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (response any, err error) {
	err = n.gate(ctx, gated{
		method: info.FullMethod,
		handle: func(ctx context.Context) (err error) {
			response, err = handler(ctx, request)
			return err
		},
		forward: func(ctx context.Context, leader grpc.ClientConnInterface) error {
			response = new(opaque)
			return leader.Invoke(ctx, info.FullMethod, request, response)
		},
	})
	return response, err
}

func (n *node) gateStream(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	return n.gate(stream.Context(), gated{
		method:    info.FullMethod,
		streaming: true,
		handle: func(ctx context.Context) error {
			if info.FullMethod == concordv1.JobService_Run_FullMethodName {
				admitted, release, err := n.awaitUpload(ctx, stream)
				if err != nil {
					return err
				}
				defer release()
				ctx = admitted
			}
			return handler(server, streamWithContext{stream, ctx})
		},
		forward: func(ctx context.Context, leader grpc.ClientConnInterface) error {
			return forwardStream(ctx, leader, info.FullMethod, stream)
		},
	})
}

type streamWithContext struct {
	grpc.ServerStream
	ctx context.Context
}

func (s streamWithContext) Context() context.Context { return s.ctx }

// gate is the way in for every call from the network.
func (n *node) gate(ctx context.Context, g gated) error {
	if strings.HasPrefix(g.method, "/grpc.") { // health and reflection tell nothing private
		return g.handle(ctx)
	}
	who, relayed, err := n.identify(ctx)
	if err != nil {
		return err
	}
	if serviceOf(g.method) == peerServiceName {
		if err := who.authorize(g.method); err != nil {
			return err
		}
		return failure.Status(g.handle(ctx))
	}
	leader, view, err := n.findLeader(ctx, !relayed)
	if err != nil {
		return err
	}
	if leader == nil {
		return n.relay(ctx, view, who, g.forward)
	}
	if err := n.admit(leader, &who); err != nil {
		return err
	}
	if err := who.authorize(g.method); err != nil {
		return err
	}
	if g.streaming && strings.HasPrefix(g.method, "/concord.v1.") {
		if !n.streams.enter(who.name, n.config.Limits.OpenStreams) {
			return failure.LimitReached.Errorf("%s has %d streaming calls open, which is the limit", who.name, n.config.Limits.OpenStreams)
		}
		defer n.streams.leave(who.name)
	}
	return n.serve(ctx, call{Leader: leader, caller: who, relayed: relayed}, g.handle)
}

// admit looks up a caller's token. A leader that has been deposed may not know a new one, so it refuses
// only once it has heard that it still leads. That writes nothing: a caller without a token must not be able to fill the log.
func (n *node) admit(leader *coordinator.Leader, who *caller) (err error) {
	if leader.Peek(func(v coordinator.View) { err = who.lookUp(v) }); err == nil {
		return nil
	}
	return cmp.Or(n.coordinator.Replica().VerifyLead(), err)
}

// findLeader returns this node as the leader or, if other is set, the view in which another node leads.
func (n *node) findLeader(ctx context.Context, other bool) (*coordinator.Leader, replica.View, error) {
	var timeout <-chan time.Time
	for log := n.coordinator.Replica(); ; {
		view := log.View()
		leader, begun := n.coordinator.Leader()
		elsewhere := view.Leader.ID != "" && view.Leader.ID != log.Self().ID
		if leader != nil || elsewhere && other {
			return leader, view, nil
		}
		if elsewhere {
			return nil, view, failure.NoLeader.Errorf("the leader has changed")
		}
		if timeout == nil {
			timeout = time.After(leaderWait)
		}
		select {
		case <-begun:
		case <-view.Lasts.Done():
		case <-timeout:
			return nil, view, n.whyNoLeader()
		case <-ctx.Done():
			return nil, view, failure.Status(ctx.Err())
		}
	}
}

func (n *node) whyNoLeader() error {
	log := n.coordinator.Replica()
	switch trouble := log.DiskTrouble(); {
	case store.DiskIsFull(trouble) && log.Alone():
		return failure.StoreFull.Errorf("no space is left on the disk of %s; the coordinator carries on once there is", n.config.Data)
	case trouble != nil:
		return failure.NoLeader.Errorf("the cluster has no leader, and %s cannot write its log: %v", log.Self().Address, trouble)
	default:
		return failure.NoLeader.Errorf("the cluster has no leader: a majority of its coordinators must be up and in touch")
	}
}

// serve runs a handler whose context ends with the call, the epoch or the caller's token.
func (n *node) serve(ctx context.Context, c call, handle func(context.Context) error) (err error) {
	ctx, end := context.WithCancelCause(context.WithValue(ctx, callKey{}, c))
	defer end(nil)
	defer context.AfterFunc(c.Context(), func() { end(failure.NoLeader.Errorf("the leader has changed")) })()
	if c.caller.tokenHash != "" {
		go c.watchToken(ctx, end)
	}
	defer func() {
		p := recover()
		if short, ok := memory.Refused(p); ok {
			err = failure.Status(short)
		} else if p != nil {
			n.config.Logger.Error("a call panicked", "owner", c.caller.name, "panic", p, "stack", string(debug.Stack()))
			err = failure.Internal.Errorf("the server failed: %v", p)
		}
	}()
	if err = failure.Status(handle(ctx)); status.Code(err) == codes.Canceled && ctx.Err() != nil {
		return failure.Status(context.Cause(ctx))
	}
	return err
}

func (c call) watchToken(ctx context.Context, end context.CancelCauseFunc) {
	for {
		select {
		case <-time.After(time.Second):
			c.Peek(func(v coordinator.View) {
				if err := c.caller.lookUp(v); err != nil {
					end(err)
				}
			})
		case <-ctx.Done():
			return
		}
	}
}
