//go:build !checked

package scan

import (
	"encoding/binary"
	"unsafe"
)

// These reads have no bounds checks, as they are the inner loop of parsing. The build tag "checked" adds them.

// ByteAt returns s[i], which the caller has checked to exist.
func ByteAt(s string, i int) byte {
	return *(*byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), i))
}

// wordAt returns s[i:i+8], which the caller has checked to exist.
func wordAt(s string, i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), i))[:])
}
