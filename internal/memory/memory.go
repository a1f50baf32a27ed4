// Package memory allocates the large arrays of the hot loops.
package memory

import "unsafe"

const hugePage = 2 << 20

// Make is make([]T, n). A large array asks for huge pages: faulting it in 4 KiB
// at a time can cost more than the arithmetic that fills it.
func Make[T any](n int) []T {
	values := make([]T, n)
	var zero T
	if size := n * int(unsafe.Sizeof(zero)); size >= 2*hugePage {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), size))
	}
	return values
}

// Resize returns n values, whatever they are, in the memory of s if they fit.
// Otherwise it leaves a little room, since the next size is often close.
func Resize[T any](s []T, n int) []T {
	if n > cap(s) {
		s = Make[T](n + n/32)
	}
	return s[:n]
}
