package worker

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// addressSpace returns how many more bytes the process may map. Batch schedulers limit that (ulimit -v).
func addressSpace() int64 {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || limit.Cur > math.MaxInt64 {
		return math.MaxInt64
	}
	var pages int64
	sizes, _ := os.ReadFile("/proc/self/statm") // without it, none count as mapped
	_, _ = fmt.Sscan(string(sizes), &pages)
	return int64(limit.Cur) - pages*int64(os.Getpagesize())
}
