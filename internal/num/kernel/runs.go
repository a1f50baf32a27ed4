package kernel

import (
	"iter"
	"math"
)

// runLength is the number of float64s that the assembly takes at a time. Go does the rest.
const runLength = 16

// wholeRuns returns how many of n values make up whole runs.
func wholeRuns(n int) int { return n &^ (runLength - 1) }

// ArgMin returns the first place of the least value, or -1 if all are NaN or +Inf.
func ArgMin[T float32 | float64](values []T) int {
	const piece = 16 * runLength
	at, best, done := -1, T(math.Inf(1)), 0
	if wide, ok := any(values).([]float64); ok {
		done = wholeRuns(len(wide))
		for lo := 0; lo < done; lo += piece {
			if low := T(least(wide[lo:min(done, lo+piece)])); low < best {
				at, best = lo, low
			}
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

func leastGo(values []float64) float64 {
	low := math.Inf(1)
	for _, v := range values {
		if v < low {
			low = v
		}
	}
	return low
}

// FirstBelow returns the first i with values[i] < scale·limits[i] + offset, rounded once, or -1.
func FirstBelow(values, limits []float64, scale, offset float64) int {
	limits = limits[:len(values)]
	at := 0
	if whole := wholeRuns(len(values)); whole > 0 {
		at = below(values[:whole], limits, scale, offset)
	}
	at += belowGo(values[at:], limits[at:], scale, offset)
	if at < len(values) {
		return at
	}
	return -1
}

// belowGo counts the values before the first that is below. The assembly counts in whole runs.
func belowGo(values, limits []float64, scale, offset float64) int {
	for i, value := range values {
		if value < math.FMA(scale, limits[i], offset) {
			return i
		}
	}
	return len(values)
}

// Below yields every i at which FirstBelow could stop.
func Below(values, limits []float64, scale, offset float64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at++ {
			skip := FirstBelow(values[at:], limits[at:], scale, offset)
			at += skip
			if skip < 0 || !yield(at) {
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

// Sqrt sets dst[i] to the square root of src[i].
func Sqrt(dst, src []float64) { apply(opRoots, dst, src, 0) }

// Raise sets dst[i] to src[i] where that is greater. src has NaN only where dst has, and it stays.
func Raise[T float32 | float64](dst, src []T) { apply(opRaise, dst, src, 0) }

// Relax sets dst[i] to src[i] + offset where that is less. NaN is as in Raise.
func Relax[T float32 | float64](dst, src []T, offset T) { apply(opRelax, dst, src, offset) }

// Blend moves dst[i] a share of the way to src[i].
func Blend[T float32 | float64](dst, src []T, share T) { apply(opBlend, dst, src, share) }

func apply[T float32 | float64](op elementwiseOp, dst, src []T, scalar T) {
	done := 0
	if wide, ok := any(dst).([]float64); ok && len(wide) >= runLength {
		done = wholeRuns(len(wide))
		elementwise(op, wide[:done], any(src).([]float64)[:done], float64(scalar))
	}
	elementwiseGo(op, dst[done:], src[done:], scalar)
}

func elementwiseGo[T float32 | float64](op elementwiseOp, dst, src []T, scalar T) {
	switch src = src[:len(dst)]; op {
	case opRoots:
		for i, v := range src {
			dst[i] = T(math.Sqrt(float64(v)))
		}
	case opRaise:
		for i, v := range src {
			dst[i] = max(dst[i], v) + scalar // processors differ on max(−0, 0), but not once 0 is added
		}
	case opRelax:
		for i, v := range src {
			dst[i] = min(dst[i], v+scalar)
		}
	case opBlend:
		for i, v := range src {
			dst[i] += T(scalar * (v - dst[i])) //nolint:unconvert // keeps arm64 from fusing the two
		}
	}
}
