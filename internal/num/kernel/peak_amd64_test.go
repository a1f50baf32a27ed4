package kernel

import "testing"

// BenchmarkPeak times float32 fused multiply-adds that wait for nothing.
func BenchmarkPeak(b *testing.B) {
	const rounds, chains = 1 << 12, 12
	switch active {
	case avx512:
		measure(b, Name(), rounds*chains*16, func() { peakAVX512(rounds) })
	case avx2:
		measure(b, Name(), rounds*chains*8, func() { peakAVX2(rounds) })
	default:
		b.Skip("needs AVX2")
	}
}
