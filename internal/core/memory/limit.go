package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/concord/concord/internal/core/fault"
)

const (
	// An array of fewer bytes is not worth a look at the heap. Guard notices when many add up.
	smallArray = 1 << 20
	watchEvery = 10 * time.Millisecond
)

var (
	limit   atomic.Int64 // of the live heap, in bytes; 0 for none
	pending atomic.Int64 // the bytes of the arrays that are being allocated
	// allocating is held to allocate an array: shared while there plainly is room, and else alone.
	allocating sync.RWMutex
)

// SetLimit sets the most bytes that the process's live heap may take, or 0 for no limit. It returns the limit before.
func SetLimit(bytes int64) int64 { return limit.Swap(bytes) }

// DefaultLimit is SetLimit if there is no limit yet.
func DefaultLimit(bytes int64) { limit.CompareAndSwap(0, bytes) }

// Shortage is the error of work that would take the heap past the limit. It matches fault.ErrTooLarge.
type Shortage struct {
	Need, Limit int64 // bytes; Need is those of the array that was refused, or 0
	rows, cols  int   // of that array, if it is a table
}

func (s *Shortage) Error() string {
	const advice = "use fewer items, features or clusters, or more memory"
	need, most := humanize.IBytes(uint64(s.Need)), humanize.IBytes(uint64(s.Limit))
	what := "an array of " + need
	if s.cols > 1 {
		what = fmt.Sprintf("a table of %d × %d numbers (%s)", s.rows, s.cols, need)
	}
	switch {
	case s.Need > s.Limit:
		return fmt.Sprintf("the work needs %s, and there is only %s of memory: %s", what, most, advice)
	case s.Need > 0:
		return fmt.Sprintf("the work has no room left for %s in %s of memory: %s", what, most, advice)
	default:
		return fmt.Sprintf("the work has outgrown %s of memory: %s", most, advice)
	}
}

func (s *Shortage) Unwrap() error { return fault.ErrTooLarge }

// admit calls allocate if the heap has room for need more bytes. Garbage does not count.
func admit(need int64, allocate func()) *Shortage {
	most := limit.Load()
	if most == 0 {
		allocate()
		return nil
	}
	if need > most {
		return &Shortage{Need: need, Limit: most}
	}
	if admitAtOnce(need, most, allocate) {
		return nil
	}
	allocating.Lock()
	defer allocating.Unlock()
	runtime.GC()
	if heap("/gc/heap/live:bytes")+need > most {
		return &Shortage{Need: need, Limit: most}
	}
	allocate()
	return nil
}

func admitAtOnce(need, most int64, allocate func()) bool {
	allocating.RLock()
	defer allocating.RUnlock()
	defer pending.Add(-need)
	fits := pending.Add(need)+heap("/memory/classes/heap/objects:bytes") <= most
	if fits {
		allocate()
	}
	return fits
}

func heap(metric string) int64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// Expect returns a *Shortage unless there is room now for so many bytes, which the caller is about to allocate by other means.
func Expect(bytes int64) error {
	if bytes >= smallArray {
		if short := admit(bytes, func() {}); short != nil {
			return short
		}
	}
	return nil
}

// Guard runs work, and returns a *Shortage if it is refused an array, or if the
// live heap passes the limit meanwhile, which ends work's context. The heap is the
// whole process's, so the work need not be to blame unless it ran alone.
func Guard(ctx context.Context, work func(context.Context) error) (err error) {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	defer time.AfterFunc(watchEvery, func() { watch(ctx, end) }).Stop()
	defer func() {
		p := recover()
		if short, ok := Refused(cmp.Or(p, any(context.Cause(ctx)))); ok {
			err = short
		} else if p != nil {
			panic(p)
		}
	}()
	return work(ctx)
}

// Refused returns the shortage that a recovered panic, or an error, stands for.
func Refused(cause any) (*Shortage, bool) {
	err, _ := cause.(error)
	return errors.AsType[*Shortage](err)
}

func watch(ctx context.Context, end context.CancelCauseFunc) {
	for ticks := time.Tick(watchEvery); ctx.Err() == nil; <-ticks {
		if short := admit(0, func() {}); short != nil {
			end(short)
		}
	}
}

// Crowded reports whether over a third of the limit is taken. Asked after work that ran short has let go
// of its memory, it tells whether something else, such as requests that are arriving, was in its way.
func Crowded() bool {
	runtime.GC()
	return heap("/gc/heap/live:bytes") > limit.Load()/3
}
