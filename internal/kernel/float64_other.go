//go:build !amd64

package kernel

func fold(term Term, dst []float64, stride int, queries []float64, count, features int, items []float64, groups int) {
	foldGo(term, dst, stride, queries, count, features, items, groups)
}

func least([]float64, int) float64 { panic("kernel: no assembly for this processor") }

func skipNotBelow(_, _ []float64, _, _ float64) int { return 0 }

func elementwise(elementwiseOp, []float64, []float64, float64) int { return 0 }
