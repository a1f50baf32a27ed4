package client

import (
	"crypto/tls"
	"net"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/node/certs"
)

// Options says where a cluster is and who is calling.
type Options struct {
	// Servers holds the HOST:PORT of one or more of its coordinators.
	Servers []string
	// Token is sent with every call. It may be empty if TLS holds a certificate.
	Token string
	// TLS secures the connections. If it is nil, loopback is spoken to in the
	// clear, and any other host over TLS with the system's authorities.
	TLS *tls.Config
	// Patience is how long a call keeps trying while no server can take it.
	// The default is two minutes, but five seconds until one has first answered.
	Patience time.Duration
	// NoProxy connects straight to the servers, whatever HTTPS_PROXY says.
	NoProxy bool
}

// Dial returns a lazy connection to each server, for programs that use the API directly.
func Dial(options Options) ([]grpc.ClientConnInterface, error) {
	if len(options.Servers) == 0 {
		return nil, fault.Invalidf("no server address is given")
	}
	token := strings.TrimSpace(options.Token)
	if strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, fault.Invalidf("the token is not one line of plain ASCII characters")
	}
	reconnect := grpc.ConnectParams{
		Backoff:           backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},
		MinConnectTimeout: firstSilence,
	}
	// A connection that died without a word is replaced, long before TCP would notice.
	pings := keepalive.ClientParameters{Time: 20 * time.Second, Timeout: 20 * time.Second}
	shared := []grpc.DialOption{grpc.WithConnectParams(reconnect), grpc.WithKeepaliveParams(pings), grpc.WithPerRPCCredentials(certs.Bearer(token))}
	if options.NoProxy {
		shared = append(shared, grpc.WithNoProxy())
	}
	var connections []grpc.ClientConnInterface
	for _, address := range options.Servers {
		address = strings.TrimSpace(address)
		host, port, err := net.SplitHostPort(address)
		if err != nil || port == "" || strings.Contains(address, "/") {
			return nil, fault.Invalidf("the server address %q is not of the form HOST:PORT", address)
		}
		security := insecure.NewCredentials()
		if options.TLS != nil || !isLoopback(host) {
			security = credentials.NewTLS(options.TLS)
		}
		// passthrough looks the name up at each attempt; gRPC's own resolver waits 30 s.
		connection, err := grpc.NewClient("passthrough:///"+address, append(shared, grpc.WithTransportCredentials(security))...)
		if err != nil {
			return nil, err
		}
		connections = append(connections, connection)
	}
	return connections, nil
}

func isLoopback(host string) bool {
	return host == "" || host == "localhost" || net.ParseIP(host).IsLoopback()
}
