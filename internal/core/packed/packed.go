//go:build amd64 || arm64 || riscv64 || loong64 || ppc64le

// Package packed views numbers as little-endian bytes and back, without copying.
package packed

import "unsafe"

// Number is any type that packs.
type Number interface {
	~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// Bytes returns the memory of values.
func Bytes[T Number](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0))))
}

// Values returns the whole numbers in b. They share b's memory unless it is misaligned.
func Values[T Number](b []byte) []T {
	size := unsafe.Sizeof(T(0))
	n := len(b) / int(size)
	if n == 0 {
		return nil
	}
	start := unsafe.Pointer(unsafe.SliceData(b))
	if uintptr(start)%size == 0 {
		return unsafe.Slice((*T)(start), n)
	}
	values := make([]T, n)
	copy(Bytes(values), b)
	return values
}
