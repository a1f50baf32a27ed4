package kernel

func fold(term Term, dst []float64, stride int, queries []float64, features int, items []float64, groups int) {
	if active == portable {
		foldGo(term, dst, stride, queries, features, items, groups)
		return
	}
	foldKernels[term][active](&dst[0], stride, &queries[0], features, &items[0], groups)
}

var foldKernels = [...][avx512 + 1]func(*float64, int, *float64, int, *float64, int){
	SquaredDifference:  {avx2: foldSquaredAVX2, avx512: foldSquaredAVX512},
	AbsoluteDifference: {avx2: foldAbsoluteAVX2, avx512: foldAbsoluteAVX512},
	LargestDifference:  {avx2: foldLargestAVX2, avx512: foldLargestAVX512},
	RelativeDifference: {avx2: foldRelativeAVX2, avx512: foldRelativeAVX512},
	CappedDifference:   {avx2: foldCappedAVX2, avx512: foldCappedAVX512},
}

func least(values []float64, runs int) float64 {
	if active == avx512 {
		return leastAVX512(&values[0], runs)
	}
	return leastAVX2(&values[0], runs)
}

// elementwise returns how many values it has done.
func elementwise(op elementwiseOp, dst, src []float64, scalar float64) int {
	runs := len(dst) / runLength
	if active == portable || runs == 0 {
		return 0
	}
	elementwiseKernels[op][active](&dst[0], &src[0], runs, scalar)
	return runs * runLength
}

var elementwiseKernels = [...][avx512 + 1]func(dst, src *float64, runs int, scalar float64){
	opRoots: {avx2: rootsAVX2, avx512: rootsAVX512},
	opLower: {avx2: lowerAVX2, avx512: lowerAVX512},
}
