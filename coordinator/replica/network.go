package replica

import (
	"context"
	"errors"
	"io"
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
	c := &pooledConn{dial: func() (net.Conn, error) {
		ctx, cancel := context.WithTimeout(context.Background(), heartbeatTimeout)
		defer cancel()
		return n.dial(ctx, parseMember(address))
	}}
	var err error
	c.Conn, err = c.dial()
	return c, err
}

// pooledConn dials again if it has broken while idle in raft's pool, as it does
// when the peer restarts. Raft would lose the call, and with a vote a whole
// election. Calls on one connection never overlap.
type pooledConn struct {
	net.Conn
	dial     func() (net.Conn, error)
	deadline time.Time
	idle     bool // the last call has been answered
}

func (c *pooledConn) SetDeadline(deadline time.Time) error {
	c.deadline = deadline
	_ = c.Conn.SetDeadline(deadline) // on a broken connection, Write fails too
	return nil
}

func (c *pooledConn) Read(into []byte) (int, error) {
	c.idle = true
	return c.Conn.Read(into)
}

func (c *pooledConn) Write(data []byte) (int, error) {
	n, err := c.Conn.Write(data)
	wasIdle := c.idle
	if c.idle = false; !wasIdle || n > 0 || !errors.Is(err, io.ErrClosedPipe) {
		return n, err
	}
	fresh, err := c.dial()
	if err != nil {
		return 0, err
	}
	_ = c.Close()
	c.Conn = fresh
	_ = c.SetDeadline(c.deadline)
	return fresh.Write(data)
}

func (n *network) Close() error {
	close(n.closed)
	return nil
}

func (n *network) Addr() net.Addr { return address(n.self.raftAddress()) }

type address string

func (address) Network() string  { return "concord" }
func (a address) String() string { return string(a) }
