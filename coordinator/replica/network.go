package replica

import (
	"context"
	"net"
	"time"

	"github.com/hashicorp/raft"
)

// network is a raft.StreamLayer over connections that the server has authenticated.
type network struct {
	self     Member
	dial     func(context.Context, Member) (net.Conn, error)
	incoming chan net.Conn
	closed   chan struct{}
}

func newNetwork(self Member, dial func(context.Context, Member) (net.Conn, error)) *network {
	return &network{self: self, dial: dial, incoming: make(chan net.Conn), closed: make(chan struct{})}
}

// Accept takes a connection that a peer has dialled.
func (r *Replica) Accept(conn net.Conn) error {
	select {
	case r.network.incoming <- conn:
		return nil
	case <-r.network.closed:
		return net.ErrClosed
	}
}

func (n *network) Accept() (net.Conn, error) {
	select {
	case conn := <-n.incoming:
		return conn, nil
	case <-n.closed:
		return nil, net.ErrClosed
	}
}

func (n *network) Dial(address raft.ServerAddress, _ time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return n.dial(ctx, parseMember(address))
}

func (n *network) Close() error {
	close(n.closed)
	return nil
}

func (n *network) Addr() net.Addr { return address(n.self.raftAddress()) }

type address string

func (address) Network() string  { return "concord" }
func (a address) String() string { return string(a) }
