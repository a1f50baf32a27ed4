package kernel

func sumRows(dst *Strip, table []Strip, rows []int32, scale float32) {
	switch active {
	case avx512:
		sumRowsAVX512(&dst[0], &table[0][0], &rows[0], len(rows), &scale)
	case avx2:
		sumRowsAVX2(&dst[0], &table[0][0], &rows[0], len(rows), &scale)
	default:
		sumRowsGo(dst, table, rows, scale)
	}
}
