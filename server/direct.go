package server

import (
	"context"
	"errors"
	"io"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// directConn calls gRPC handlers in this process without encoding anything. It copies
// what the other side might keep: unary requests and all responses.
type directConn struct {
	serve   func(context.Context, func(context.Context) error) error
	methods map[string]func(ctx context.Context, decode func(any) error) (any, error)
	streams map[string]func(grpc.ServerStream) error
}

func newDirectConn(serve func(context.Context, func(context.Context) error) error) *directConn {
	return &directConn{
		serve:   serve,
		methods: map[string]func(context.Context, func(any) error) (any, error){},
		streams: map[string]func(grpc.ServerStream) error{},
	}
}

// RegisterService implements grpc.ServiceRegistrar.
func (c *directConn) RegisterService(service *grpc.ServiceDesc, server any) {
	for _, m := range service.Methods {
		c.methods["/"+service.ServiceName+"/"+m.MethodName] = func(ctx context.Context, decode func(any) error) (any, error) {
			return m.Handler(server, ctx, decode, nil)
		}
	}
	for _, s := range service.Streams {
		c.streams["/"+service.ServiceName+"/"+s.StreamName] = func(stream grpc.ServerStream) error { return s.Handler(server, stream) }
	}
}

// Invoke implements grpc.ClientConnInterface.
func (c *directConn) Invoke(ctx context.Context, method string, request, reply any, _ ...grpc.CallOption) error {
	handler := c.methods[method]
	if handler == nil {
		return unimplemented(method)
	}
	request = proto.Clone(asMessage(request))
	return c.serve(ctx, func(ctx context.Context) error {
		response, err := handler(ctx, func(into any) error { return share(into, request) })
		if err != nil {
			return err
		}
		return share(reply, proto.Clone(asMessage(response)))
	})
}

// NewStream implements grpc.ClientConnInterface.
func (c *directConn) NewStream(ctx context.Context, _ *grpc.StreamDesc, method string, _ ...grpc.CallOption) (grpc.ClientStream, error) {
	handler := c.streams[method]
	if handler == nil {
		return nil, unimplemented(method)
	}
	p := &pipe{requests: make(chan any, 1), responses: make(chan any, 1), done: make(chan struct{})}
	go func() {
		p.err = c.serve(ctx, func(ctx context.Context) error { return handler(serverEnd{p, ctx}) })
		close(p.responses)
		close(p.done)
	}()
	return &clientEnd{p, ctx, sync.OnceFunc(func() { close(p.requests) })}, nil
}

func unimplemented(method string) error {
	return status.Errorf(codes.Unimplemented, "an embedded node has no method %s", method)
}

func asMessage(m any) proto.Message {
	message, _ := m.(proto.Message)
	return message
}

// share sets the fields of one message to those of another.
func share(into, from any) error {
	proto.Reset(asMessage(into))
	to := asMessage(into).ProtoReflect()
	for field, value := range asMessage(from).ProtoReflect().Range {
		to.Set(field, value)
	}
	return nil
}

// pipe is one streaming call. It carries no metadata.
type pipe struct {
	requests, responses chan any
	done                chan struct{}
	err                 error // the handler's, set before responses is closed
}

func send(ctx context.Context, to chan<- any, message any, done <-chan struct{}) error {
	select {
	case to <- message:
		return nil
	case <-done:
		return io.EOF
	case <-ctx.Done():
		return status.FromContextError(ctx.Err()).Err()
	}
}

// receive returns io.EOF once from is closed.
func receive(ctx context.Context, from <-chan any, into any) error {
	select {
	case message, open := <-from:
		if !open {
			return io.EOF
		}
		return share(into, message)
	case <-ctx.Done():
		return status.FromContextError(ctx.Err()).Err()
	}
}

type clientEnd struct {
	*pipe
	ctx       context.Context
	closeSend func()
}

func (c *clientEnd) Context() context.Context   { return c.ctx }
func (*clientEnd) Header() (metadata.MD, error) { return metadata.MD{}, nil }
func (*clientEnd) Trailer() metadata.MD         { return nil }
func (c *clientEnd) SendMsg(m any) error        { return send(c.ctx, c.requests, m, c.done) }

func (c *clientEnd) CloseSend() error {
	c.closeSend()
	return nil
}

func (c *clientEnd) RecvMsg(m any) error {
	err := receive(c.ctx, c.responses, m)
	if errors.Is(err, io.EOF) && c.err != nil {
		return c.err
	}
	return err
}

type serverEnd struct {
	*pipe
	ctx context.Context
}

func (s serverEnd) Context() context.Context   { return s.ctx }
func (serverEnd) SetHeader(metadata.MD) error  { return nil }
func (serverEnd) SendHeader(metadata.MD) error { return nil }
func (serverEnd) SetTrailer(metadata.MD)       {}
func (s serverEnd) RecvMsg(m any) error        { return receive(s.ctx, s.requests, m) }
func (s serverEnd) SendMsg(m any) error {
	return send(s.ctx, s.responses, proto.Clone(asMessage(m)), nil)
}
