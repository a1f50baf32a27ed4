package memory

import "syscall"

// adviseHugePages needs start to be that of a page, as a large allocation's is.
func adviseHugePages(start, size uintptr) {
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, size, syscall.MADV_HUGEPAGE) // only advice: small pages work too
}
