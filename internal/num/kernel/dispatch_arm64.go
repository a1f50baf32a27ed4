package kernel

import "golang.org/x/sys/cpu"

// supported lists the usable instruction sets, fastest first. Every arm64
// processor has NEON, but GODEBUG can clear its flag.
func supported() []instructionSet {
	if !cpu.ARM64.HasASIMD {
		return []instructionSet{portable}
	}
	return []instructionSet{neon, portable}
}

func nearest(best *[Lanes]float32, labels *[Lanes]int32, closest, tile, centroids []float32, candidates []int32) {
	switch active {
	case neon:
		nearestNEON(&best[0], &labels[0], &closest[0], &tile[0], len(tile)/Lanes, &centroids[0], &candidates[0], len(candidates))
	default:
		nearestGo(best, labels, closest, tile, centroids, candidates)
	}
}

func distances(dst []float32, stride int, tile, rows []float32) {
	switch features := len(tile) / Lanes; active {
	case neon:
		distancesNEON(&dst[0], stride, &tile[0], features, &rows[0], len(rows)/features)
	default:
		distancesGo(dst, stride, tile, rows)
	}
}

func products(dst []float32, stride int, tile, rows []float32) {
	switch features := len(tile) / Lanes; active {
	case neon:
		productsNEON(&dst[0], stride, &tile[0], features, &rows[0], len(rows)/features)
	default:
		productsGo(dst, stride, tile, rows)
	}
}

func within(masks []uint32, values, allowances []float32, limit float32) {
	switch active {
	case neon:
		withinNEON(&masks[0], &values[0], &allowances[0], &limit, len(masks))
	default:
		withinGo(masks, values, allowances, limit)
	}
}

func matches(counts *[LabelLanes]uint16, tile, labels []uint16) {
	switch active {
	case neon:
		matchesNEON(&counts[0], &tile[0], &labels[0], len(labels))
	default:
		matchesGo(counts, tile, labels)
	}
}

func sumRows(dst *Strip, table []Strip, rows []int32, scale float32) {
	switch active {
	case neon:
		sumRowsNEON(&dst[0], &table[0][0], &rows[0], len(rows), &scale)
	default:
		sumRowsGo(dst, table, rows, scale)
	}
}

func fold(term Term, dst []float64, stride int, queries []float64, count, features int, items []float64, groups int) {
	switch active {
	case neon:
		foldNEON[term](&dst[0], stride, &queries[0], count, features, &items[0], groups)
	default:
		foldGo(term, dst, stride, queries, count, features, items, groups)
	}
}

func least(values []float64) float64 {
	switch active {
	case neon:
		return leastNEON(&values[0], len(values)/runLength)
	default:
		return leastGo(values)
	}
}

func below(values, limits []float64, scale, offset float64) int {
	switch active {
	case neon:
		return runLength * belowNEON(&values[0], &limits[0], len(values)/runLength, scale, offset)
	default:
		return belowGo(values, limits, scale, offset)
	}
}

func elementwise(op elementwiseOp, dst, src []float64, scalar float64) {
	switch active {
	case neon:
		elementwiseNEON[op](&dst[0], &src[0], len(dst)/runLength, scalar)
	default:
		elementwiseGo(op, dst, src, scalar)
	}
}

// In the order of the constants of Term and elementwiseOp.
var (
	foldNEON        = [...]foldKernel{foldSquaredNEON, foldAbsoluteNEON, foldLargestNEON, foldRelativeNEON, foldCappedNEON, foldProductNEON}
	elementwiseNEON = [...]elementwiseKernel{rootsNEON, raiseNEON, relaxNEON, blendNEON}
)

type (
	foldKernel        = func(dst *float64, stride int, queries *float64, count, features int, items *float64, groups int)
	elementwiseKernel = func(dst, src *float64, runs int, scalar float64)
)
