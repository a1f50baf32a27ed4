package replica

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/raft"
)

// network is a raft.StreamLayer over connections that the server has authenticated.
type network struct {
	self     Member
	dial     func(context.Context, Member) (net.Conn, error)
	incoming chan net.Conn
	closed   chan struct{}
	close    func()
}

func newNetwork(self Member, dial func(context.Context, Member) (net.Conn, error)) *network {
	n := &network{self: self, dial: dial, incoming: make(chan net.Conn), closed: make(chan struct{})}
	n.close = sync.OnceFunc(func() { close(n.closed) })
	return n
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
		// Raft's listener retries, and logs, any error until its transport has shut down.
		time.Sleep(time.Millisecond)
		return nil, net.ErrClosed
	}
}

func (n *network) Dial(address raft.ServerAddress, _ time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return n.dial(ctx, parseMember(address))
}

func (n *network) Close() error {
	n.close()
	return nil
}

func (n *network) Addr() net.Addr { return address(n.self.raftAddress()) }

type address string

func (address) Network() string  { return "concord" }
func (a address) String() string { return string(a) }
