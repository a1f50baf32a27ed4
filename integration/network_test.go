//go:build unix

package integration

import (
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
)

// network stands between the coordinators. While one is cut off, what it sends
// and is sent is held back and no connection is closed, as when packets are lost.
type network struct {
	tb  testing.TB
	cut atomic.Value // an advertised address, or ""
}

func newNetwork(tb testing.TB) *network {
	n := &network{tb: tb}
	n.cut.Store("")
	tb.Cleanup(func() { n.cut.Store("") })
	return n
}

// lead returns an address that leads to a coordinator's own.
func (n *network) lead(target string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(n.tb, err)
	n.tb.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			go n.carry(caller, listener.Addr().String(), target)
		}
	}()
	return listener.Addr().String()
}

func (n *network) carry(caller net.Conn, advertised, target string) {
	defer caller.Close()
	callee, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer callee.Close()
	var from atomic.Value
	blocked := func() bool { return n.cut.Load() == advertised || n.cut.Load() == from.Load() }
	go func() {
		defer caller.Close()
		_, _ = io.Copy(valve{caller, blocked}, callee)
	}()
	if origin := readOrigin(io.TeeReader(caller, valve{callee, blocked})); origin != "" {
		from.Store(origin)
		_, _ = io.Copy(valve{callee, blocked}, caller)
	}
}

// readOrigin reads a gRPC connection up to its first call, whose user agent holds the caller's address.
func readOrigin(connection io.Reader) string {
	if _, err := io.ReadFull(connection, make([]byte, len(http2.ClientPreface))); err != nil {
		return ""
	}
	frames := http2.NewFramer(nil, connection)
	frames.ReadMetaHeaders = hpack.NewDecoder(4096, nil)
	for {
		frame, err := frames.ReadFrame()
		if err != nil {
			return ""
		}
		if headers, ok := frame.(*http2.MetaHeadersFrame); ok {
			for _, field := range headers.Fields {
				if agent, ok := strings.CutPrefix(field.Value, "concord-coordinator/"); ok {
					return strings.Fields(agent)[0]
				}
			}
		}
	}
}

type valve struct {
	to      io.Writer
	blocked func() bool
}

func (v valve) Write(data []byte) (int, error) {
	for v.blocked() {
		time.Sleep(20 * time.Millisecond)
	}
	return v.to.Write(data)
}
