package score

import "math"

// ARI is Cross(a, b, weights).ARI().
func ARI(a, b []int32, weights []float64) float64 { return Cross(a, b, weights).ARI() }

// ARI is the adjusted Rand index (Hubert and Arabie 1985). Of P pairs, let A be
// together in the first clustering, B in the second and T in both:
// ARI = (T − AB/P) / ((A+B)/2 − AB/P). Identical clusterings score 1.
func (t *Table) ARI() float64 {
	if t.identical() {
		return 1
	}
	pairs := func(n float64) float64 { return float64(n * (n - 1)) }
	var both, first, second float64
	for _, c := range t.Cells {
		both += pairs(c.Count)
	}
	for _, size := range t.Rows {
		first += pairs(size)
	}
	for _, size := range t.Cols {
		second += pairs(size)
	}
	all := pairs(t.Total)
	spread := float64(first*(all-second)) + float64(second*(all-first))
	if spread == 0 {
		return 0
	}
	neither := all - first - second + both
	return 2 * (float64(both*neither) - float64((first-both)*(second-both))) / spread
}

// NMI is the mutual information over the arithmetic mean of the two entropies.
// Identical clusterings score 1.
func (t *Table) NMI() float64 {
	if t.identical() {
		return 1
	}
	return t.mutualInformation() / t.meanEntropy()
}

// mutualInformation is Σ (n/N) log(nN / ab) over cells n with margins a and b.
func (t *Table) mutualInformation() float64 {
	sum := 0.0
	for _, c := range t.Cells {
		sum += float64(c.Count * math.Log(c.Count*t.Total/(t.Rows[c.Row]*t.Cols[c.Col])))
	}
	return max(sum/t.Total, 0)
}

func (t *Table) meanEntropy() float64 {
	sum := 0.0
	for _, margins := range [][]float64{t.Rows, t.Cols} {
		for _, size := range margins {
			if size > 0 {
				sum += float64(size * math.Log(t.Total/size))
			}
		}
	}
	return sum / (2 * t.Total)
}
