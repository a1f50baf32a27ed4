package worker

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// CollectSeldom lets at least 64 MiB of garbage gather between collections, within the limit of LimitHeap, unless
// GOGC is set. A process that only passes blobs on has a small heap, which Go would collect every few blobs.
func CollectSeldom() {
	if os.Getenv("GOGC") == "" {
		paceCollector()
	}
}

// paceCollector calls itself again after each collection.
func paceCollector() {
	const garbage, smallestHeap = 64 << 20, 4 << 20 // Go takes no heap for smaller
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(max(100, 100*garbage/max(live[0].Value.Uint64(), smallestHeap))))
	runtime.AddCleanup(new(*int), func(struct{}) { paceCollector() }, struct{}{})
}
