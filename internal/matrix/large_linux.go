package matrix

import "syscall"

// adviseHugePages relies on large allocations starting on a page. A refusal only costs speed.
func adviseHugePages(bytes []byte) { _ = syscall.Madvise(bytes, syscall.MADV_HUGEPAGE) }
