package kernel

func nearest(best *[Lanes]float32, labels *[Lanes]int32, closest, tile, centroids []float32, candidates []int32) {
	switch active {
	case avx512:
		nearestAVX512(&best[0], &labels[0], &closest[0], &tile[0], len(tile)/Lanes, &centroids[0], &candidates[0], len(candidates))
	case avx2:
		nearestAVX2(&best[0], &labels[0], &closest[0], &tile[0], len(tile)/Lanes, &centroids[0], &candidates[0], len(candidates))
	default:
		nearestGo(best, labels, closest, tile, centroids, candidates)
	}
}

func distances(dst []float32, stride int, tile, rows []float32) {
	switch features := len(tile) / Lanes; active {
	case avx512:
		distancesAVX512(&dst[0], stride, &tile[0], features, &rows[0], len(rows)/features)
	case avx2:
		distancesAVX2(&dst[0], stride, &tile[0], features, &rows[0], len(rows)/features)
	default:
		distancesGo(dst, stride, tile, rows)
	}
}

func products(dst []float32, stride int, tile, rows []float32) {
	switch features := len(tile) / Lanes; active {
	case avx512:
		productsAVX512(&dst[0], stride, &tile[0], features, &rows[0], len(rows)/features)
	case avx2:
		productsAVX2(&dst[0], stride, &tile[0], features, &rows[0], len(rows)/features)
	default:
		productsGo(dst, stride, tile, rows)
	}
}

func within(masks []uint32, values, allowances []float32, limit float32) {
	switch active {
	case avx512:
		withinAVX512(&masks[0], &values[0], &allowances[0], &limit, len(masks))
	case avx2:
		withinAVX2(&masks[0], &values[0], &allowances[0], &limit, len(masks))
	default:
		withinGo(masks, values, allowances, limit)
	}
}

func matches(counts *[LabelLanes]uint16, tile, labels []uint16) {
	switch active {
	case avx512:
		matchesAVX512(&counts[0], &tile[0], &labels[0], len(labels))
	case avx2:
		matchesAVX2(&counts[0], &tile[0], &labels[0], len(labels))
	default:
		matchesGo(counts, tile, labels)
	}
}
