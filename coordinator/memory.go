package coordinator

import (
	"context"
	"math"
	"time"

	"github.com/concord/concord/internal/core/memory"
)

// beatEvery is how often a call that waits for memory says that it is alive.
const beatEvery = 800 * time.Millisecond

// WithMemory runs work in the leader's process, outside any task. It first reserves so many bytes
// of the leader's memory; with 0 it does not wait. If the work runs out of memory, it reserves all of
// it and runs the work once more. While it waits it calls beat, unless that is nil.
func (l *Leader) WithMemory(ctx context.Context, bytes int64, beat func() error, work func(context.Context) error) error {
	err := l.withReserved(ctx, bytes, beat, work)
	if short, ok := memory.Refused(err); ok && short.Need <= short.Limit {
		return l.withReserved(ctx, math.MaxInt64, beat, work)
	}
	return err
}

func (l *Leader) withReserved(ctx context.Context, bytes int64, beat func() error, work func(context.Context) error) error {
	if bytes == 0 {
		return memory.Guard(ctx, work)
	}
	granted := make(chan struct{})
	var release func()
	l.Peek(func(v View) { release = v.Scheduler().Reserve(bytes, func() { close(granted) }) })
	defer l.Peek(func(View) { release() })
	for {
		select {
		case <-granted:
			return memory.Guard(ctx, work)
		case <-time.After(beatEvery):
			if beat == nil {
				continue
			}
			if err := beat(); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
