package parallel

import (
	"cmp"
	"runtime"
	"sync/atomic"
)

// cores is set once GOMAXPROCS no longer counts them.
var cores atomic.Int64

// Cores returns how many cores the work is spread over.
func Cores() int { return cmp.Or(int(cores.Load()), runtime.GOMAXPROCS(0)) }

// SpareThreads lets a server answer while every core computes. A Go runtime with no idle thread reads the network
// only every 10 ms, but the kernel runs a thread that wakes almost at once. It does nothing under a limit on the
// cores, which more threads would pass.
func SpareThreads() {
	const perCore = 4
	if n := runtime.GOMAXPROCS(0); n == runtime.NumCPU() && cores.CompareAndSwap(0, int64(n)) {
		runtime.GOMAXPROCS(perCore * n)
	}
}
