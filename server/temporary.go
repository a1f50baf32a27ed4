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
// If plain is set, it is first told a second such port, which takes plain calls.
func ServeTemporary(ctx context.Context, config Config, plain func(address string)) error {
	listener, err := listenOnLoopback(ctx)
	if err != nil {
		return err
	}
	defer listener.Close()
	embedded, err := embed(config, 0)
	if err != nil {
		return err
	}
	n := embedded.node
	if plain != nil {
		second, err := listenOnLoopback(ctx)
		if err != nil {
			return errors.Join(err, embedded.Close())
		}
		defer second.Close()
		go n.servePlain(ctx, second)
		plain(second.Addr().String())
	}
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

func listenOnLoopback(ctx context.Context) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
}
