package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/concord/concord/internal/node/private"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/status"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/replica"
	"github.com/concord/concord/coordinator/schedule"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/node/store"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
	"github.com/concord/concord/worker"
)

// clusterPolicy lets a job ride out half a minute of failures, and a minute without its large workers.
var clusterPolicy = schedule.Policy{Attempts: 8, MemoryWait: time.Minute}

// Serve runs a coordinator until ctx ends.
func Serve(ctx context.Context, config Config) error {
	if err := config.check(); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", config.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	n, err := openListening(config, listener.Addr())
	if err != nil {
		return err
	}
	defer n.peers.close()
	if err := n.claimStore(ctx); err != nil {
		return errors.Join(plain(err), n.coordinator.Replica().Close())
	}

	group, ctx := errgroup.WithContext(ctx)
	monitor := newMonitor(n)
	server := n.newServer(monitor)
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, grpc.ErrServerStopped) {
			return err
		}
		return nil
	})
	group.Go(func() error { return monitor.run(ctx) })
	group.Go(func() error {
		if err := n.joinCluster(ctx); ctx.Err() == nil {
			return plain(err)
		}
		return nil
	})
	group.Go(func() error {
		defer server.Stop() // last, for the handover of the lead needs the port
		return errors.Join(n.coordinator.Run(ctx), n.coordinator.Replica().Close())
	})
	n.config.Logger.Info("serving", "address", listener.Addr().String(), "advertised", n.config.Advertise, "tls", config.TLS != nil, "build", n.build)
	if config.Listening != nil {
		config.Listening(listener.Addr().String())
	}
	return group.Wait()
}

// openListening opens the node of a coordinator that listens at an address.
func openListening(config Config, address net.Addr) (n *node, err error) {
	if err := private.MkdirAll(config.Data); err != nil {
		return nil, fault.Invalidf("the data directory: %w", err)
	}
	if config.Store == nil {
		if config.Store, err = store.OpenDirectory(filepath.Join(config.Data, "store")); err != nil {
			return nil, err
		}
	}
	if config.Advertise == "" {
		if config.Advertise, err = ownAddress(config.Listen, address); err != nil {
			return nil, err
		}
	}
	n = newNode(config)
	n.build, n.capacity.Name = worker.Build(), "the coordinator "+config.Advertise
	n.capacity.Build = n.build
	n.peers = newPeers(config.Advertise, config.Token, config.TLS)
	if config.Token == "" {
		var path string
		if n.config.Token, path, err = loadToken(config.Data); err != nil {
			return nil, fmt.Errorf("the admin token: %w", err)
		}
		n.config.Logger.Info("the admin token is in a file", "path", path)
	}
	return n, n.open(coordinator.Config{
		Replica: replica.Config{Directory: config.Data, Address: config.Advertise, Dial: n.peers.openTunnel},
		Policy:  clusterPolicy,
		Yield:   n.yieldToOlder,
		// A client's calls together keep at most a quarter of the memory.
		CallMemory: min(16<<20, max(1, n.capacity.Memory/4/int64(n.config.Limits.Runs))),
	})
}

// ownAddress returns the host that was asked for, or the machine's name for a wildcard, with the port that was got.
func ownAddress(asked string, got net.Addr) (string, error) {
	host, _, _ := net.SplitHostPort(asked) // checked already
	_, port, err := net.SplitHostPort(got.String())
	if err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		host, err = os.Hostname()
	}
	return net.JoinHostPort(host, port), err
}

func (n *node) newServer(m *monitor) *grpc.Server {
	options := []grpc.ServerOption{
		grpc.ChainUnaryInterceptor(m.countUnary, n.gateUnary),
		grpc.ChainStreamInterceptor(m.countStream, n.gateStream),
		grpc.MaxRecvMsgSize(maxMessageBytes),
		grpc.WriteBufferSize(256 << 10), // fewer system calls; only a connection that is writing holds one
		grpc.ConnectionTimeout(10 * time.Second),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: 30 * time.Second, Timeout: 30 * time.Second}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
	}
	if n.config.TLS != nil {
		security := n.config.TLS.Clone()
		if security.RootCAs != nil { // never the system's authorities, who would sign for anybody
			security.ClientCAs, security.ClientAuth = security.RootCAs, tls.VerifyClientCertIfGiven
		}
		options = append(options, grpc.Creds(credentials.NewTLS(security)))
	}
	server := grpc.NewServer(options...)
	n.register(server)
	concordv1.RegisterAdminServiceServer(server, adminService{node: n})
	nodev1.RegisterWorkerServiceServer(server, workerService{node: n})
	nodev1.RegisterPeerServiceServer(server, peerService{node: n})
	m.register(server)
	reflection.Register(server)
	return server
}

// plain strips gRPC's prefix from an error that goes to a person.
func plain(err error) error {
	if s, ok := status.FromError(err); ok && err != nil {
		return errors.New(s.Message())
	}
	return err
}
