package main

import (
	"context"
	"runtime"
	"runtime/metrics"
	"time"
)

// The sizes of the heap's floor, for a command that ends and for a server.
const (
	commandFloor = 16 << 20
	daemonFloor  = 32 << 20
)

// heapFloor is never touched, so it takes no memory. It counts as live, which keeps
// a process with a small heap from collecting garbage several times a task.
var heapFloor []byte

// collectWhenSlow takes away the floor's cost where it gains nothing. A server that makes garbage
// slowly would touch as much fresh memory as the floor has before its first collection, and keep it.
// So each second it collects, if Go would have done so without the floor.
func collectWhenSlow(ctx context.Context) {
	const minGarbage = 4 << 20
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
	for ticks := time.Tick(time.Second); ctx.Err() == nil; <-ticks {
		metrics.Read(samples)
		live, all := int64(samples[0].Value.Uint64()), int64(samples[1].Value.Uint64())
		if all-live > max(minGarbage, live-int64(len(heapFloor))) {
			runtime.GC()
		}
	}
}
