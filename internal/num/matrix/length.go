package matrix

import "math"

// SumOfSquares returns Σx². It keeps four sums, so that each addition need not wait for the last.
func SumOfSquares[T float32 | float64](row []T) float64 {
	var a, b, c, d float64
	for ; len(row) >= 4; row = row[4:] {
		w, x, y, z := float64(row[0]), float64(row[1]), float64(row[2]), float64(row[3])
		a, b, c, d = a+w*w, b+x*x, c+y*y, d+z*z
	}
	for _, v := range row {
		a += float64(v) * float64(v)
	}
	return a + b + c + d
}

// SquaredDistance is in float64, and never fuses, so that it is the same everywhere.
func SquaredDistance[T float32 | float64](a, b []T) (sum float64) {
	for j, x := range a {
		difference := float64(x) - float64(b[j])
		sum += float64(difference * difference)
	}
	return sum
}

// Sqrt32 is math.Sqrt for a float32.
func Sqrt32(x float32) float32 { return float32(math.Sqrt(float64(x))) }
