// Package memory allocates the large arrays of the hot loops.
package memory

import "unsafe"

const hugePage = 2 << 20

// Make is make([]T, n). A large array asks for huge pages: faulting it in 4 KiB
// at a time can cost more than the arithmetic that fills it.
func Make[T any](n int) []T {
	values := make([]T, n)
	if start, end := extent(values); end-start >= 2*hugePage {
		adviseHugePages(start, end)
	}
	return values
}

// Piece is Make for one of many arrays of a megabyte or two, which share huge pages with their neighbours.
func Piece[T any](n int) []T {
	values := make([]T, n)
	if start, end := extent(values); end-start >= hugePage/4 {
		adviseHugePages(start&^(hugePage-1), (end+hugePage-1)&^(hugePage-1))
	}
	return values
}

func extent[T any](values []T) (start, end uintptr) {
	var zero T
	start = uintptr(unsafe.Pointer(unsafe.SliceData(values)))
	return start, start + uintptr(len(values))*unsafe.Sizeof(zero)
}

// Resize returns n values, whatever they are, in the memory of s if they fit.
// Otherwise it leaves a little room, since the next size is often close.
func Resize[T any](s []T, n int) []T {
	if n > cap(s) {
		s = Make[T](n + n/32)
	}
	return s[:n]
}
