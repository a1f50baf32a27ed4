package marker

import (
	"cmp"
	"math"
	"slices"
)

// chiSquaredTail returns P(χ² ≥ statistic), which is Q(freedom/2, statistic/2), the regularised upper incomplete
// gamma function (Abramowitz and Stegun 6.5.29 and 6.5.31). gonum's and math.Erfc call math.Exp, whose
// last bit depends on the processor, and p-values are part of a result's bytes.
func chiSquaredTail(statistic float64, freedom int) float64 {
	const precision = 1e-15
	a, x := float64(freedom)/2, statistic/2
	switch {
	case math.IsNaN(x):
		return x
	case x <= 0:
		return 1
	case math.IsInf(x, 1):
		return 0
	}
	logGamma, _ := math.Lgamma(a)
	factor := math.Exp2((float64(a*math.Log(x)) - x - logGamma) * math.Log2E) // xᵃ e⁻ˣ / Γ(a)
	if x < a+4 {
		term := 1 / a
		sum := term
		for n := a + 1; term > precision*sum; n++ {
			term *= x / n
			sum += term
		}
		return 1 - float64(factor*sum)
	}
	// Lentz's method, for 1 / (x+1−a − 1(1−a) / (x+3−a − 2(2−a) / …)).
	denominator := x + 1 - a
	c, d := math.Inf(1), 1/denominator
	fraction := d
	for n, step := 1.0, 0.0; math.Abs(step-1) > precision; n++ {
		numerator := n * (a - n)
		denominator += 2
		c = denominator + numerator/c
		d = 1 / (denominator + float64(numerator*d))
		step = c * d
		fraction *= step
	}
	return factor * fraction
}

// Adjust returns p-values adjusted for the false discovery rate (Benjamini and Hochberg 1995): of
// m values, the i-th smallest becomes the least of p·m/i from there on. NaN is no test, and stays.
func Adjust(p []float64) []float64 {
	var order []int32
	for i, value := range p {
		if !math.IsNaN(value) {
			order = append(order, int32(i))
		}
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(p[a], p[b]) })
	adjusted, least := slices.Clone(p), 1.0
	for place, i := range slices.Backward(order) {
		least = min(least, p[i]*float64(len(order))/float64(place+1))
		adjusted[i] = least
	}
	return adjusted
}
