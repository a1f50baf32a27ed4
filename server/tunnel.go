package server

import (
	"bytes"
	"context"
	"io"
	"net"

	"google.golang.org/grpc/metadata"

	"github.com/concord/concord/coordinator/replica"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

const (
	peerServiceName = "concord.node.v1.PeerService"
	// memberKey is the metadata that names the member whom a tunnel is meant for.
	memberKey = "concord-member"
)

// peerService carries raft inside gRPC, so that it has the same port, TLS and authentication.
type peerService struct {
	nodev1.UnimplementedPeerServiceServer
	*node
}

func (s peerService) Tunnel(stream nodev1.PeerService_TunnelServer) error {
	log := s.coordinator.Replica()
	if wanted := metadata.ValueFromIncomingContext(stream.Context(), memberKey); len(wanted) != 1 || wanted[0] != log.Self().ID {
		return failure.NotFound.Errorf("this is not the member that had the address: its data directory is new")
	}
	if err := stream.Send(&nodev1.TunnelResponse{}); err != nil {
		return err
	}
	near, far := net.Pipe()
	if err := log.Accept(far); err != nil {
		return err
	}
	splice(near, stream.Recv, func(data []byte) error { return stream.Send(&nodev1.TunnelResponse{Data: data}) })
	return nil
}

// openTunnel returns a connection for raft, once the member has accepted it. It outlives ctx.
func (p *peers) openTunnel(ctx context.Context, to replica.Member) (net.Conn, error) {
	conn, err := p.dial(to.Address, forRaft)
	if err != nil {
		return nil, err
	}
	lasts, end := context.WithCancel(metadata.AppendToOutgoingContext(context.WithoutCancel(ctx), memberKey, to.ID))
	keep := context.AfterFunc(ctx, end)
	stream, err := nodev1.NewPeerServiceClient(conn).Tunnel(lasts)
	if err == nil {
		_, err = stream.Recv()
	}
	if keep(); err != nil {
		end()
		return nil, err
	}
	near, far := net.Pipe()
	go splice(near, stream.Recv, func(data []byte) error { return stream.Send(&nodev1.TunnelRequest{Data: data}) })
	return tunnelConn{far, end}, nil
}

// tunnelConn ends its stream when it is closed, even if a Send is stuck.
type tunnelConn struct {
	net.Conn
	end context.CancelFunc
}

func (c tunnelConn) Close() error {
	c.end()
	return c.Conn.Close()
}

// splice copies both ways between a pipe, which gives raft its deadlines, and a
// stream, until either ends. Raft reports the broken connection.
func splice[Piece interface{ GetData() []byte }](pipe io.ReadWriteCloser, receive func() (Piece, error), send func([]byte) error) {
	hangUp := func() { _ = pipe.Close() }
	defer hangUp()
	go func() {
		defer hangUp()
		for {
			piece, err := receive()
			if err == nil {
				_, err = pipe.Write(piece.GetData())
			}
			if err != nil {
				return
			}
		}
	}()
	for buffer := make([]byte, 64<<10); ; {
		n, err := pipe.Read(buffer)
		if err != nil || send(bytes.Clone(buffer[:n])) != nil {
			return
		}
	}
}
