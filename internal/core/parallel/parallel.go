// Package parallel spreads independent pieces of work over the cores. Callers
// choose the pieces, never by the number of cores, so that results do not depend on it.
package parallel

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// For calls do(i) for each i in [0, n). It stops early once ctx ends.
func For(ctx context.Context, n int, do func(i int)) error {
	return Try(ctx, n, func(i int) error { do(i); return nil })
}

// Spans calls do(lo, hi) for consecutive spans of at most size that cover [0, n).
func Spans(ctx context.Context, n, size int, do func(lo, hi int)) error {
	return For(ctx, (n+size-1)/size, func(i int) { do(i*size, min(n, (i+1)*size)) })
}

// Try is For for work that can fail. It returns the error of the lowest i that has one.
func Try(ctx context.Context, n int, do func(i int) error) error {
	return With(ctx, n, func() func(int) error { return do })
}

// With is Try for work that needs scratch space: each goroutine calls start
// once and gives its pieces to the function returned. A panic in a piece
// resurfaces in the caller's goroutine, as an error that wraps it.
func With(ctx context.Context, n int, start func() func(i int) error) error {
	var (
		next     atomic.Int64
		mu       sync.Mutex
		failedAt = n
		failure  error
		panicked error
		group    sync.WaitGroup
	)
	gate, _ := ctx.Value(gateKey{}).(*Gate)
	work := func() {
		defer func() {
			if p := recover(); p != nil {
				next.Store(int64(n))
				mu.Lock()
				defer mu.Unlock()
				cause, ok := p.(error)
				if !ok {
					cause = fmt.Errorf("%v", p)
				}
				panicked = fmt.Errorf("%w\n%s", cause, debug.Stack())
			}
		}()
		do := start()
		for i := int(next.Add(1) - 1); i < n && gate.Pass(ctx) == nil; i = int(next.Add(1) - 1) {
			if err := do(i); err != nil {
				next.Store(int64(n))
				mu.Lock()
				if i < failedAt {
					failedAt, failure = i, err
				}
				mu.Unlock()
			}
		}
	}
	for range min(n, Cores()) - 1 {
		group.Go(work)
	}
	work()
	group.Wait()
	if panicked != nil {
		panic(panicked)
	}
	if failure != nil {
		return failure
	}
	return ctx.Err()
}
