// Package memory allocates large arrays, and refuses those that the process has no room for.
package memory

import "unsafe"

const hugePage = 2 << 20

// Make is make([]T, n) for an array that may be large. If the heap has no room for it, Make
// panics with a *Shortage, which Guard returns as an error. A large array asks for huge
// pages: faulting it in 4 KiB at a time can cost more than the arithmetic that fills it.
func Make[T any](n int) []T { return Table[T](n, 1) }

// Table is Make for rows × cols values. Any array whose size is a product of sizes in the input is made so.
func Table[T any](rows, cols int) (values []T) {
	var zero T
	bytes := float64(rows) * float64(cols) * float64(unsafe.Sizeof(zero)) // which cannot overflow
	if bytes < smallArray {
		return make([]T, rows*cols)
	}
	if short := admit(int64(min(bytes, 1<<62)), func() { values = make([]T, rows*cols) }); short != nil {
		short.rows, short.cols = rows, cols
		panic(short)
	}
	if bytes >= 2*hugePage {
		adviseHugePages(uintptr(unsafe.Pointer(&values[0])), uintptr(bytes))
	}
	return values
}

// Filled is Table with one value in every cell.
func Filled[T any](rows, cols int, value T) []T {
	values := Table[T](rows, cols)
	for i := range values {
		values[i] = value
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
