package memory

import "syscall"

// adviseHugePages needs b to start on a page, as Go's large allocations do.
func adviseHugePages(b []byte) {
	_ = syscall.Madvise(b, syscall.MADV_HUGEPAGE) // only advice: small pages work too
}
