package kernel

// StripWidth is the number of vectors that SumRows works on at once.
const StripWidth = 16

// Strip is one row of that many vectors: a cache line.
type Strip [StripWidth]float32

// SumRows sets dst to scale times the sum of the listed rows, which must be rows
// of table: one row of a product with a sparse matrix of ones.
func SumRows(dst *Strip, table []Strip, rows []int32, scale float32) {
	if len(rows) == 0 {
		*dst = Strip{}
		return
	}
	sumRows(dst, table, rows, scale)
}

// sumRowsGo deals whole sets of four rows to four chains, and the rest to the first.
func sumRowsGo(dst *Strip, table []Strip, rows []int32, scale float32) {
	var chains [4]Strip
	dealt := len(rows) &^ 3
	for i, row := range rows {
		chain := &chains[0]
		if i < dealt {
			chain = &chains[i&3]
		}
		for j, value := range &table[row] {
			chain[j] += value
		}
	}
	for j := range dst {
		dst[j] = scale * (chains[0][j] + chains[1][j] + chains[2][j] + chains[3][j])
	}
}
