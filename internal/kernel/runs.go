package kernel

import "math"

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

// elementwiseOp names a kernel that changes each value by the one in the same place of another slice.
type elementwiseOp int

const (
	opRoots elementwiseOp = iota
	opLower
)

// Sqrt replaces each value by its square root.
func Sqrt(values []float64) {
	for i := elementwise(opRoots, values, values, 0); i < len(values); i++ {
		values[i] = math.Sqrt(values[i])
	}
}

// Lower sets dst[i] to src[i] where that is less.
func Lower(dst, src []float64) {
	for i := elementwise(opLower, dst, src[:len(dst)], 0); i < len(dst); i++ {
		if src[i] < dst[i] {
			dst[i] = src[i]
		}
	}
}
