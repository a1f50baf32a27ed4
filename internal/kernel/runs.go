package kernel

import (
	"iter"
	"math"
)

// runLength is the number of float64s that the assembly takes at a time. Go does the rest.
const runLength = 16

// ArgMin returns the first place of the least value, or -1 if all are NaN or +Inf.
func ArgMin[T float32 | float64](values []T) int {
	const piece = 16 * runLength
	at, best, done := -1, T(math.Inf(1)), 0
	if wide, ok := any(values).([]float64); ok && active != portable {
		for done = 0; done+runLength <= len(wide); {
			runs := min(piece, len(wide)-done) / runLength
			if low := T(least(wide[done:], runs)); low < best {
				at, best = done, low
			}
			done += runs * runLength
		}
		for at >= 0 && values[at] != best {
			at++
		}
	}
	for i, v := range values[done:] {
		if v < best {
			at, best = done+i, v
		}
	}
	return at
}

// FirstBelow returns the first i with values[i] < scale·limits[i] + offset, rounded once, or -1.
func FirstBelow(values, limits []float64, scale, offset float64) int {
	limits = limits[:len(values)]
	for i := skipNotBelow(values, limits, scale, offset); i < len(values); i++ {
		if values[i] < math.FMA(scale, limits[i], offset) {
			return i
		}
	}
	return -1
}

// Below yields every i at which FirstBelow could stop.
func Below(values, limits []float64, scale, offset float64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at++ {
			skip := FirstBelow(values[at:], limits[at:], scale, offset)
			if at += skip; skip < 0 || !yield(at) {
				return
			}
		}
	}
}

// elementwiseOp names a kernel that changes each value by the one in the same place of another slice.
type elementwiseOp int

const (
	opRoots elementwiseOp = iota
	opRaise
	opRelax
	opBlend
)

// Sqrt replaces each value by its square root.
func Sqrt(values []float64) {
	for i := elementwise(opRoots, values, values, 0); i < len(values); i++ {
		values[i] = math.Sqrt(values[i])
	}
}

// Raise sets dst[i] to src[i] where that is greater. src has NaN only where dst has, and it stays.
func Raise[T float32 | float64](dst, src []T) {
	for i := elementwiseIfWide(opRaise, dst, src, 0); i < len(dst); i++ {
		dst[i] = max(dst[i], src[i])
	}
}

// Relax sets dst[i] to src[i] + offset where that is less. NaN is as in Raise.
func Relax[T float32 | float64](dst, src []T, offset T) {
	for i := elementwiseIfWide(opRelax, dst, src, offset); i < len(dst); i++ {
		dst[i] = min(dst[i], src[i]+offset)
	}
}

// Blend moves dst[i] a share of the way to src[i].
func Blend[T float32 | float64](dst, src []T, share T) {
	for i := elementwiseIfWide(opBlend, dst, src, share); i < len(dst); i++ {
		dst[i] += T(share * (src[i] - dst[i]))
	}
}

func elementwiseIfWide[T float32 | float64](op elementwiseOp, dst, src []T, scalar T) int {
	wideDst, ok := any(dst).([]float64)
	if !ok {
		return 0
	}
	return elementwise(op, wideDst, any(src).([]float64)[:len(dst)], any(scalar).(float64))
}
