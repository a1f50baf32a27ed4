package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// awkwardFloats has many ties, zeros of both signs, and NaN if asked.
func awkwardFloats(rng *rand.Rand, n int, gaps bool) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = []float64{0, math.Copysign(0, -1), 1, 4*rng.Float64() - 2, rng.Float64() / 3}[rng.IntN(5)]
		if gaps && rng.IntN(5) == 0 {
			values[i] = math.NaN()
		}
	}
	return values
}

func sameBits(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

func TestFoldMatchesReference(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for term := SquaredDifference; term <= Product; term++ {
			for _, features := range []int{1, 2, 7, 33} {
				const count, groups, stride = 11, 10, 10*FoldItems + 5 // two blocks of four queries, and three over
				queries := awkwardFloats(rng, count*features, term == CappedDifference)
				items := awkwardFloats(rng, groups*FoldItems*features, term == CappedDifference)
				queries[0], items[0], items[1] = math.MaxFloat64, -math.MaxFloat64, math.SmallestNonzeroFloat64
				got, want := make([]float64, count*stride), make([]float64, count*stride)
				Fold(term, got, stride, queries, features, items)
				foldGo(term, want, stride, queries, count, features, items, groups)
				if !slices.EqualFunc(got, want, sameBits) {
					t.Fatalf("term %d, %d features: got %v, want %v", term, features, got, want)
				}
			}
		}
	})
}

func TestArgMinFindsTheFirstLeast(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 4))
		for n := range 600 {
			values, want := awkwardFloats(rng, n, true), -1
			for i := range values {
				if values[i] = math.Round(values[i] * 20); !math.IsNaN(values[i]) && (want < 0 || values[i] < values[want]) {
					want = i
				}
			}
			if got := ArgMin(values); got != want {
				t.Fatalf("%d values: got %d, want %d", n, got, want)
			}
		}
		for want := range 600 {
			values := slices.Repeat([]float64{2, math.Float64frombits(0x7ff<<52 | 1), 3}, 200) // a signalling NaN
			values[want] = 1
			if got := ArgMin(values); got != want {
				t.Fatalf("one least value: got %d, want %d", got, want)
			}
		}
		if got := ArgMin(slices.Repeat([]float64{math.NaN(), math.Inf(1)}, 21)); got != -1 {
			t.Errorf("no finite value: got %d", got)
		}
	})
}

func TestFirstBelow(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		limits := awkwardFloats(rand.New(rand.NewPCG(7, 8)), 70, false)
		values := make([]float64, len(limits))
		for i, limit := range limits {
			values[i] = math.FMA(0.3, limit, 0.7)
		}
		for want := len(values); want >= 0; want-- {
			if got := FirstBelow(values, limits, 0.3, 0.7); got != want && (got != -1 || want != len(values)) {
				t.Fatalf("got %d, want %d", got, want)
			}
			if want > 0 {
				values[want-1] = math.Nextafter(values[want-1], math.Inf(-1))
			}
		}
	})
}

func TestElementwiseKernels(t *testing.T) {
	cases := map[string]struct {
		all func(dst, src []float64)
		one func(dst, src float64) float64
	}{
		"Sqrt":  {Sqrt, func(_, src float64) float64 { return math.Sqrt(src) }},
		"Raise": {Raise[float64], func(dst, src float64) float64 { return math.Max(dst, src) + 0 }},
		"Relax": {func(dst, src []float64) { Relax(dst, src, 0.1) }, func(dst, src float64) float64 { return min(dst, src+0.1) }},
		"Blend": {func(dst, src []float64) { Blend(dst, src, 0.3) }, func(dst, src float64) float64 { return dst + float64(0.3*(src-dst)) }},
	}
	onEveryKernel(t, func(t *testing.T) {
		for name, c := range cases {
			rng := rand.New(rand.NewPCG(5, 6))
			for n := range 70 {
				before, src := awkwardFloats(rng, n, true), awkwardFloats(rng, n, false)
				dst := slices.Clone(before)
				c.all(dst, src)
				for i, got := range dst {
					if want := c.one(before[i], src[i]); !sameBits(got, want) {
						t.Fatalf("%s of %v and %v: got %v, want %v", name, before[i], src[i], got, want)
					}
				}
			}
		}
	})
}
