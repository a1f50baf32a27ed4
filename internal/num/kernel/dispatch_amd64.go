package kernel

import "golang.org/x/sys/cpu"

// supported lists the usable instruction sets, fastest first. GODEBUG clears
// only the flag that it names, so AVX-512 asks for the flags of AVX2 too.
func supported() []instructionSet {
	switch x := cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return []instructionSet{portable}
	case x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL:
		return []instructionSet{avx512, avx2, portable}
	default:
		return []instructionSet{avx2, portable}
	}
}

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

func fold(term Term, dst []float64, stride int, queries []float64, count, features int, items []float64, groups int) {
	switch active {
	case avx512:
		foldAVX512[term](&dst[0], stride, &queries[0], count, features, &items[0], groups)
	case avx2:
		foldAVX2[term](&dst[0], stride, &queries[0], count, features, &items[0], groups)
	default:
		foldGo(term, dst, stride, queries, count, features, items, groups)
	}
}

func least(values []float64) float64 {
	switch active {
	case avx512:
		return leastAVX512(&values[0], len(values)/runLength)
	case avx2:
		return leastAVX2(&values[0], len(values)/runLength)
	default:
		return leastGo(values)
	}
}

func below(values, limits []float64, scale, offset float64) int {
	switch active {
	case avx512:
		return runLength * belowAVX512(&values[0], &limits[0], len(values)/runLength, scale, offset)
	case avx2:
		return runLength * belowAVX2(&values[0], &limits[0], len(values)/runLength, scale, offset)
	default:
		return belowGo(values, limits, scale, offset)
	}
}

func elementwise(op elementwiseOp, dst, src []float64, scalar float64) {
	switch active {
	case avx512:
		elementwiseAVX512[op](&dst[0], &src[0], len(dst)/runLength, scalar)
	case avx2:
		elementwiseAVX2[op](&dst[0], &src[0], len(dst)/runLength, scalar)
	default:
		elementwiseGo(op, dst, src, scalar)
	}
}

// In the order of the constants of Term and elementwiseOp.
var (
	foldAVX512        = [...]foldKernel{foldSquaredAVX512, foldAbsoluteAVX512, foldLargestAVX512, foldRelativeAVX512, foldCappedAVX512, foldProductAVX512}
	foldAVX2          = [...]foldKernel{foldSquaredAVX2, foldAbsoluteAVX2, foldLargestAVX2, foldRelativeAVX2, foldCappedAVX2, foldProductAVX2}
	elementwiseAVX512 = [...]elementwiseKernel{rootsAVX512, raiseAVX512, relaxAVX512, blendAVX512}
	elementwiseAVX2   = [...]elementwiseKernel{rootsAVX2, raiseAVX2, relaxAVX2, blendAVX2}
)

type (
	foldKernel        = func(dst *float64, stride int, queries *float64, count, features int, items *float64, groups int)
	elementwiseKernel = func(dst, src *float64, runs int, scalar float64)
)
