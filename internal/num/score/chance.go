package score

import (
	"math"
	"slices"
)

// AMI is the mutual information adjusted for chance (Vinh, Epps and Bailey 2010):
// (I − E[I]) / (mean entropy − E[I]). The counts must be whole numbers.
// Identical clusterings score 1.
func (t *Table) AMI() float64 {
	if t.identical() {
		return 1
	}
	if used := max(Used(t.Rows), Used(t.Cols)); float64(used) == t.Total {
		return 0 // against singletons, every shuffle has the same information
	}
	expected := 0.0
	cols := distinctSizes(t.Cols)
	for _, a := range distinctSizes(t.Rows) {
		for _, b := range cols {
			expected += float64(a.times * b.times * expectedTerm(a.size, b.size, t.Total))
		}
	}
	return (t.mutualInformation() - expected) / (t.meanEntropy() - expected)
}

type repeatedSize struct{ size, times float64 }

// distinctSizes groups equal margins. N items have at most √(2N) distinct ones.
func distinctSizes(margins []float64) []repeatedSize {
	var sizes []repeatedSize
	for _, size := range slices.Sorted(slices.Values(margins)) {
		if last := len(sizes) - 1; last >= 0 && sizes[last].size == size {
			sizes[last].times++
		} else if size > 0 {
			sizes = append(sizes, repeatedSize{size, 1})
		}
	}
	return sizes
}

// expectedTerm is the mean of (n/N) log(nN/ab) when n is the hypergeometric
// overlap of clusters of sizes a and b. It walks outwards from the mode by the
// ratio of neighbouring probabilities, until they no longer count.
func expectedTerm(a, b, total float64) float64 {
	const negligible = 1e-20
	var mass, sum float64
	add := func(n, p float64) {
		mass += p
		if n > 0 {
			sum += float64(p * n * math.Log(n*total/(a*b)))
		}
	}
	rest := total - a - b
	mode := math.Floor((a + 1) * (b + 1) / (total + 2))
	for n, p := mode, 1.0; p > negligible; n++ {
		add(n, p)
		p *= (a - n) * (b - n) / ((n + 1) * (rest + n + 1))
	}
	for n, p := mode, 1.0; p > negligible && n > max(0, -rest); n-- {
		p *= n * (rest + n) / ((a - n + 1) * (b - n + 1))
		add(n-1, p)
	}
	return sum / mass / total
}
