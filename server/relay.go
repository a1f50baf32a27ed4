package server

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/concord/concord/coordinator/replica"
	"github.com/concord/concord/internal/node/failure"
)

// opaque carries any message unchanged, as fields that it does not know.
type opaque = emptypb.Empty

// relay passes a call to the leader, and gives up as soon as that is no longer
// the leader: a paused one would keep the call waiting.
func (n *node) relay(ctx context.Context, view replica.View, who caller, forward func(context.Context, grpc.ClientConnInterface) error) error {
	leader, err := n.peers.dial(view.Leader.Address, forCalls)
	if err != nil {
		return failure.Status(err)
	}
	outgoing, cancel := context.WithCancel(metadata.AppendToOutgoingContext(ctx, relayKey, who.encode()))
	defer cancel()
	defer context.AfterFunc(view.Lasts, cancel)()
	err = forward(outgoing, leader)
	if status.Code(err) == codes.Canceled && ctx.Err() == nil {
		return failure.NoLeader.Errorf("the leader has changed")
	}
	return err
}

func forwardStream(ctx context.Context, leader grpc.ClientConnInterface, method string, client grpc.ServerStream) error {
	upstream, err := leader.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, method)
	if err != nil {
		return err
	}
	go func() {
		// Any other failure, on either side, also ends the copy below.
		if errors.Is(copyMessages(upstream, client), io.EOF) {
			_ = upstream.CloseSend() // never fails
		}
	}()
	if err := copyMessages(client, upstream); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func copyMessages(to interface{ SendMsg(any) error }, from interface{ RecvMsg(any) error }) error {
	for {
		message := new(opaque)
		if err := from.RecvMsg(message); err != nil {
			return err
		}
		if err := to.SendMsg(message); err != nil {
			return err
		}
	}
}
