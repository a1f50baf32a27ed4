package server

import (
	"context"
	"errors"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/reflection"
)

// ServeTemporary runs an embedded node behind a free loopback port until ctx ends. It
// needs Token and Listening, and heeds Memory, Logger and the Limits on counts.
func ServeTemporary(ctx context.Context, config Config) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	embedded, err := embed(config, 0)
	if err != nil {
		return err
	}
	n := embedded.node
	server := grpc.NewServer(grpc.UnaryInterceptor(n.gateUnary), grpc.StreamInterceptor(n.gateStream), grpc.MaxRecvMsgSize(maxMessageBytes))
	n.register(server)
	reflection.Register(server)
	defer context.AfterFunc(ctx, server.Stop)()
	config.Listening(listener.Addr().String())
	if err = server.Serve(listener); errors.Is(err, grpc.ErrServerStopped) {
		err = nil
	}
	return errors.Join(err, embedded.Close())
}
