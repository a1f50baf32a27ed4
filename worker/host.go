package worker

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/concord/concord/internal/core/memory"

	"github.com/KimMachineGun/automemlimit/memlimit"
	machine "github.com/pbnjay/memory"
)

// Build returns the fingerprint of this program: whatever can change the bytes
// that a task computes. The kernel in use cannot.
var Build = sync.OnceValue(func() string {
	parts, released := []string{runtime.GOARCH, runtime.Version()}, false
	if info, ok := debug.ReadBuildInfo(); ok {
		parts = append(parts, info.Main.Version)
		released = strings.HasPrefix(info.Main.Version, "v") && !strings.HasSuffix(info.Main.Version, "+dirty")
		for _, setting := range info.Settings {
			if setting.Key == "GOAMD64" { // from v3 up, the compiler fuses multiplications and additions
				parts = append(parts, "GOAMD64="+setting.Value)
			}
		}
	}
	if !released {
		parts = append(parts, executableChecksum())
	}
	return strings.Join(parts, " ")
})

// executableChecksum tells apart builds whose source no version names.
func executableChecksum() string {
	path, _ := os.Executable() // Open then fails too
	file, err := os.Open(path)
	if err != nil {
		return "unreadable"
	}
	defer file.Close()
	checksum := crc32.NewIEEE()
	if _, err := io.Copy(checksum, file); err != nil {
		return "unreadable"
	}
	return fmt.Sprintf("%08x", checksum.Sum32())
}

// Budget divides a process's memory, in bytes, between its tasks and its cache
// of blobs, and leaves the rest spare. 0 means that of the machine or container.
func Budget(total int64) (tasks, cache int64) {
	total = orHostMemory(total)
	return total / 10 * 8, min(total/10, 1<<30)
}

// LimitHeap holds the whole process to that memory. It collects garbage before it
// outgrows it, where Go would let the heap double, and work that needs more is refused.
func LimitHeap(total int64) {
	most := min(orHostMemory(total), addressSpace()) / 20 * 19
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), most))
	memory.SetLimit(most)
}

// GuardHeap makes work fail that does not fit in the machine's memory, unless there is a limit
// already. It does not tune the collector, because this may be running inside someone else's program.
func GuardHeap() { memory.DefaultLimit(hostMemory() / 20 * 19) }

func orHostMemory(total int64) int64 {
	if total != 0 {
		return total
	}
	return hostMemory()
}

var hostMemory = sync.OnceValue(func() int64 {
	total := cmp.Or(machine.TotalMemory(), math.MaxInt64) // 0 on a system that does not tell
	if limit, err := memlimit.FromCgroup(); err == nil {
		total = min(total, limit)
	}
	return int64(total)
})
