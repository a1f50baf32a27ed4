package kernel

func fold(term Term, dst []float64, stride int, queries []float64, count, features int, items []float64, groups int) {
	if active == portable {
		foldGo(term, dst, stride, queries, count, features, items, groups)
		return
	}
	foldKernels[term][active](&dst[0], stride, &queries[0], count, features, &items[0], groups)
}

var foldKernels = [...][avx512 + 1]func(*float64, int, *float64, int, int, *float64, int){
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

// skipNotBelow returns a place before which FirstBelow finds nothing.
func skipNotBelow(values, limits []float64, scale, offset float64) int {
	switch runs := len(values) / runLength; {
	case active == portable || runs == 0:
		return 0
	case active == avx512:
		return runLength * belowAVX512(&values[0], &limits[0], runs, scale, offset)
	default:
		return runLength * belowAVX2(&values[0], &limits[0], runs, scale, offset)
	}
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
	opRaise: {avx2: raiseAVX2, avx512: raiseAVX512},
	opRelax: {avx2: relaxAVX2, avx512: relaxAVX512},
	opBlend: {avx2: blendAVX2, avx512: blendAVX512},
}
