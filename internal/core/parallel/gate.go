package parallel

import (
	"context"
	"sync/atomic"
)

// Gate pauses work between its pieces. Its zero value is open. One goroutine at a time may call Set.
type Gate struct {
	opened atomic.Pointer[chan struct{}] // nil while it is open
}

type gateKey struct{}

// WithGate returns a context under which no piece begins while the gate is closed.
func WithGate(ctx context.Context, g *Gate) context.Context {
	return context.WithValue(ctx, gateKey{}, g)
}

// Set opens or closes the gate.
func (g *Gate) Set(open bool) {
	switch opened := g.opened.Load(); {
	case open && opened != nil:
		g.opened.Store(nil)
		close(*opened)
	case !open && opened == nil:
		g.opened.Store(new(make(chan struct{})))
	}
}

// IsOpen reports whether the gate is open.
func (g *Gate) IsOpen() bool { return g.opened.Load() == nil }

// Pass returns once the gate is open, or the error of ctx once that has ended. A nil gate is always open.
func (g *Gate) Pass(ctx context.Context) error {
	if g != nil {
		if opened := g.opened.Load(); opened != nil {
			select {
			case <-*opened:
			case <-ctx.Done():
			}
		}
	}
	return ctx.Err()
}
