package server

import (
	"context"
	"crypto/tls"
	"math"
	"net"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/node/certs"
)

// purpose separates the connections to one peer, so that heartbeats never queue behind bulk.
type purpose int

const (
	forCalls purpose = iota
	forRaft
)

// peers holds this coordinator's connections to the others.
type peers struct {
	tls     *tls.Config
	options []grpc.DialOption

	mutex       sync.Mutex
	connections map[peerKey]*grpc.ClientConn // nil once closed
}

type peerKey struct {
	address string
	purpose purpose
}

// newPeers takes the token that the cluster shares, if it has one.
func newPeers(self, token string, tlsConfig *tls.Config) *peers {
	security := insecure.NewCredentials()
	if tlsConfig != nil {
		security = credentials.NewTLS(tlsConfig)
	}
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(security),
		grpc.WithNoProxy(), // HTTPS_PROXY is for the way out, to S3
		grpc.WithPerRPCCredentials(certs.Bearer(token)),
		grpc.WithUserAgent("concord-coordinator/" + self),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 5 * time.Second}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 500 * time.Millisecond},
			MinConnectTimeout: 3 * time.Second,
		}),
	}
	return &peers{tls: tlsConfig, options: options, connections: map[peerKey]*grpc.ClientConn{}}
}

// checkAddress refuses an address that is malformed, or would be spoken to in the clear off loopback.
func checkAddress(address string, tlsConfig *tls.Config) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil || port == "" {
		return fault.Invalidf("the address %q is not of the form HOST:PORT", address)
	}
	if tlsConfig == nil && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return fault.Invalidf("%s is not a loopback address, so TLS is required: make certificates with `concord certs` and give --certs", address)
	}
	return nil
}

// dial returns the connection to a peer, which is made at its first call.
func (p *peers) dial(address string, purpose purpose) (*grpc.ClientConn, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	key := peerKey{address, purpose}
	if conn := p.connections[key]; conn != nil {
		return conn, nil
	}
	if p.connections == nil {
		return nil, context.Canceled
	}
	if err := checkAddress(address, p.tls); err != nil {
		return nil, err
	}
	// passthrough looks the name up at each attempt; gRPC's own resolver waits 30 s.
	conn, err := grpc.NewClient("passthrough:///"+address, p.options...)
	if err == nil {
		p.connections[key] = conn
	}
	return conn, err
}

func (p *peers) close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, conn := range p.connections {
		_ = conn.Close() // fails only if it is closed already
	}
	p.connections = nil
}
