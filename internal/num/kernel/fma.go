package kernel

import "math"

// fma32 returns x·y + z, rounded once, as the FMA instructions do.
func fma32(x, y, z float32) float32 {
	product := float64(float64(x) * float64(y)) // exact: 48 bits
	sum := product + float64(z)
	// Rounding to 53 bits and then to 24 can go wrong only when the first lands
	// on a midpoint of the second, which ends in at least 28 zeros.
	if math.Float64bits(sum)<<36 != 0 {
		return float32(sum)
	}
	return float32(roundToOdd(sum, product, float64(z)))
}

// roundToOdd moves the even sum of a and b one step towards the exact sum, if
// it is not that already. The error comes from Knuth's TwoSum.
func roundToOdd(sum, a, b float64) float64 {
	shareOfB := sum - a
	switch lost := (a - (sum - shareOfB)) + (b - shareOfB); {
	case lost > 0:
		return math.Nextafter(sum, math.Inf(1))
	case lost < 0:
		return math.Nextafter(sum, math.Inf(-1))
	default:
		return sum
	}
}
