package kernel

import "math/bits"

// Within appends to dst each i, ascending, with values[i] ≤ limit + allowances[i].
// Both slices have the same length, a multiple of Lanes.
func Within(dst []int32, values, allowances []float32, limit float32) []int32 {
	var masks [16]uint32
	for lo := 0; lo < len(values); lo += len(masks) * Lanes {
		hi := min(len(values), lo+len(masks)*Lanes)
		words := masks[:(hi-lo)/Lanes]
		within(words, values[lo:hi], allowances[lo:hi], limit)
		for w, word := range words {
			for ; word != 0; word &= word - 1 {
				dst = append(dst, int32(lo+w*Lanes+bits.TrailingZeros32(word)))
			}
		}
	}
	return dst
}

func withinGo(masks []uint32, values, allowances []float32, limit float32) {
	clear(masks)
	for i, value := range values {
		if value <= limit+allowances[i] {
			masks[i/Lanes] |= 1 << (i % Lanes)
		}
	}
}
