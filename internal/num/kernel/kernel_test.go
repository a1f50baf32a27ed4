package kernel

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/concord/concord/internal/num/matrix"
)

// onEveryKernel runs a test once for each instruction set that the processor has.
func onEveryKernel(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	defer func(before instructionSet) { active = before }(active)
	for _, active = range supported() {
		t.Run(Name(), test)
	}
}

// randomMatrix has either few distinct values, for ties, or a wide range of them.
func randomMatrix(r *rand.Rand, rows, cols int, ties bool) matrix.Dense[float32] {
	m := matrix.New[float32](rows, cols)
	for i := range m.Data {
		if m.Data[i] = float32(r.IntN(3)); !ties {
			m.Data[i] = float32(math.Ldexp(r.Float64()-0.5, r.IntN(8)))
		}
	}
	return m
}

func plainDistance(a, b []float32) (sum float32) {
	for j := range a {
		sum = fma32(a[j]-b[j], a[j]-b[j], sum)
	}
	return sum
}

func TestFMARoundsOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	cases := [][3]float32{
		{1 + 0x1p-12, 1 + 0x1p-12, 0x1p-60}, // the product is a midpoint, and z tips it
		{1 + 0x1p-12, 1 + 0x1p-12, -0x1p-60},
		{0x1p-75 + 0x1p-98, 0x1p-75 - 0x1p-98, 0x1p-127 + 0x1p-149}, // subnormal
	}
	for range 20000 {
		short := func() float32 { return float32(math.Ldexp(float64(r.IntN(1<<14)-1<<13), r.IntN(90)-70)) }
		cases = append(cases, [3]float32{short(), short(), short()})
	}
	for _, c := range cases {
		exact := new(big.Float).SetPrec(600).SetFloat64(float64(c[0]) * float64(c[1]))
		want, _ := exact.Add(exact, big.NewFloat(float64(c[2]))).Float32()
		if got := fma32(c[0], c[1], c[2]); got != want {
			t.Fatalf("fma32(%x, %x, %x) = %x, want %x", c[0], c[1], c[2], got, want)
		}
	}
}

func TestNearest(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(2, 2))
		for trial := range 200 {
			features := 1 + r.IntN(20)
			items := randomMatrix(r, 1+r.IntN(Lanes), features, trial%2 == 0)
			centroids := randomMatrix(r, 20, features, trial%2 == 0)
			var candidates []int32
			for _, c := range r.Perm(20)[:1+r.IntN(20)] {
				candidates = append(candidates, int32(c))
			}
			var best [Lanes]float32
			var labels [Lanes]int32
			for lane := range best {
				best[lane], labels[lane] = float32(r.IntN(100*features)), -1
			}
			wantBest, wantLabels := best, labels
			wantClosest := slices.Repeat([]float32{math.MaxFloat32}, len(candidates))
			for j, c := range candidates {
				for lane := range Lanes {
					d := plainDistance(items.Row(min(lane, items.Rows-1)), centroids.Row(int(c)))
					wantClosest[j] = min(wantClosest[j], d)
					if d < wantBest[lane] {
						wantBest[lane], wantLabels[lane] = d, c
					}
				}
			}
			closest := make([]float32, len(candidates))
			NewTiles(items).Nearest(0, centroids, candidates, &best, &labels, closest)
			if best != wantBest || labels != wantLabels || !slices.Equal(closest, wantClosest) {
				t.Fatalf("trial %d: got %v %v %v, want %v %v %v", trial, best, labels, closest, wantBest, wantLabels, wantClosest)
			}
		}
	})
}

func TestBlocks(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(3, 3))
		for trial := range 30 {
			features := 1 + r.IntN(20)
			a, b := randomMatrix(r, 1+r.IntN(140), features, false), randomMatrix(r, 1+r.IntN(100), features, false)
			products, distances := matrix.New[float32](a.Rows, b.Rows), matrix.New[float32](a.Rows, b.Rows)
			Multiply(products, a, NewTiles(b))
			SquaredDistances(distances, a, NewTiles(b))
			for i := range a.Rows {
				for j := range b.Rows {
					var product float32
					for f := range features {
						product = fma32(a.Row(i)[f], b.Row(j)[f], product)
					}
					if products.Row(i)[j] != product || distances.Row(i)[j] != plainDistance(a.Row(i), b.Row(j)) {
						t.Fatalf("trial %d: cell (%d, %d) differs from the plain sum", trial, i, j)
					}
				}
			}
		}
	})
}

func TestWithin(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(4, 4))
		for words := range 40 {
			m := randomMatrix(r, 2, words*Lanes, true)
			var want []int32
			for i, value := range m.Row(0) {
				if value <= m.Row(1)[i]-1 {
					want = append(want, int32(i))
				}
			}
			if got := Within(nil, m.Row(0), m.Row(1), -1); !slices.Equal(got, want) {
				t.Fatalf("%d words: got %v, want %v", words, got, want)
			}
		}
	})
}

func TestMatches(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(5, 5))
		for _, runs := range []int{1, 2, 7, 1000} {
			tile, labels := make([]uint16, runs*LabelLanes), make([]uint16, runs)
			var got, want [LabelLanes]uint16
			for i := range tile {
				if i%LabelLanes == 0 {
					labels[i/LabelLanes] = uint16(r.IntN(3) << 14)
				}
				if tile[i] = uint16(r.IntN(3) << 14); tile[i] == labels[i/LabelLanes] {
					want[i%LabelLanes]++
				}
			}
			if Matches(&got, tile, labels); got != want {
				t.Fatalf("%d runs: got %v, want %v", runs, got, want)
			}
		}
	})
}
