//go:build !windows

package store

import "syscall"

var fullDisk = []error{syscall.ENOSPC, syscall.EDQUOT}
