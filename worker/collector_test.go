package worker

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestOnlyASmallHeapIsCollectedSeldom(t *testing.T) {
	t.Setenv("GOGC", "")
	await := func(what string, holds func(percent uint64) bool) {
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for range 1000 {
			runtime.GC()
			if metrics.Read(percent); holds(percent[0].Value.Uint64()) {
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
		t.Fatalf("with %s, GOGC stays at %d", what, percent[0].Value.Uint64())
	}
	CollectSeldom()
	large := make([]byte, 100<<20)
	await("a large heap", func(percent uint64) bool { return percent == 100 })
	runtime.KeepAlive(large)
	await("a small heap", func(percent uint64) bool { return percent > 400 })
}
