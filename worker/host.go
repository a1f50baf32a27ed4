package worker

import (
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"
)

// Build returns the fingerprint of this program: whatever can change the bytes
// that a task computes. The kernel in use cannot.
func Build() string {
	parts := []string{runtime.GOARCH, runtime.Version()}
	if info, ok := debug.ReadBuildInfo(); ok {
		parts = append(parts, info.Main.Version)
		for _, setting := range info.Settings {
			// From GOAMD64=v3 up, the compiler fuses multiplications and additions.
			if setting.Key == "GOAMD64" || setting.Key == "vcs.revision" && info.Main.Version == "(devel)" {
				parts = append(parts, setting.Value)
			}
		}
	}
	return strings.Join(parts, " ")
}

// Budget divides a process's memory, in bytes, between its tasks and its cache
// of blobs, and leaves the rest spare. 0 means that of the machine or container.
func Budget(total int64) (tasks, cache int64) {
	if total == 0 {
		total = int64(memory.TotalMemory())
		if limit, err := memlimit.FromCgroup(); err == nil && limit < uint64(total) {
			total = int64(limit)
		}
	}
	return total / 10 * 8, min(total/10, 1<<30)
}
