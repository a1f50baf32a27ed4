package matrix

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
