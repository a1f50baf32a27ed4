package coordinator

import (
	"context"
	"math"
	"time"

	"github.com/concord/concord/internal/core/memory"
)

// beatEvery is how often a call that waits for memory says that it is alive.
const beatEvery = 800 * time.Millisecond

// WithMemory runs work that is no task as a task would be run: once so many bytes of the
// leader's memory are set aside for it, which for 0 is at once, and, should it run short,
// once more with all of it. While it waits it calls beat, unless that is nil.
func (t *Term) WithMemory(ctx context.Context, bytes int64, beat func() error, work func(context.Context) error) error {
	err := t.withReserved(ctx, bytes, beat, work)
	if short, ok := memory.Refused(err); ok && short.Need <= short.Limit {
		return t.withReserved(ctx, math.MaxInt64, beat, work)
	}
	return err
}

func (t *Term) withReserved(ctx context.Context, bytes int64, beat func() error, work func(context.Context) error) error {
	if bytes == 0 {
		return memory.Guard(ctx, work)
	}
	granted := make(chan struct{})
	var release func()
	t.Peek(func(v View) { release = v.Scheduler().Reserve(bytes, func() { close(granted) }) })
	defer t.Peek(func(View) { release() })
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
