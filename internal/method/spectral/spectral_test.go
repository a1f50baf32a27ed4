package spectral

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/concord/concord/internal/num/numbering"
	"github.com/concord/concord/internal/testenv/must"
)

// chains cuts each of several separate chains of items at random places, once a run.
func chains(r *rand.Rand, n, parts, runs, length int) Graph {
	var g Graph
	labels, sets := make([]int32, n*runs), int32(0)
	for run := range runs {
		for i := range n {
			if i == 0 || i*parts/n != (i-1)*parts/n || r.IntN(length) == 0 {
				sets++
			}
			labels[i*runs+run] = sets - 1
		}
	}
	g.Sets, g.Members = numbering.Members{Items: labels, Starts: []int{0}}, numbering.Group(labels, int(sets))
	for i := range n {
		g.Sets.Starts, g.Weights = append(g.Sets.Starts, (i+1)*runs), append(g.Weights, float64(1+r.IntN(3)))
	}
	for at := range g.Members.Items {
		g.Members.Items[at] /= int32(runs)
	}
	return g
}

func symmetricForm(g Graph) *mat.SymDense {
	s := mat.NewSymDense(len(g.Weights), nil)
	root := func(i int32) float64 { return math.Sqrt(g.Weights[i] / float64(len(g.Sets.Of(int(i))))) }
	for set := range g.Members.Len() {
		members, mass := g.Members.Of(set), 0.0
		for _, i := range members {
			mass += g.Weights[i]
		}
		for at, i := range members {
			for _, j := range members[at:] {
				s.SetSym(int(i), int(j), s.At(int(i), int(j))+root(i)*root(j)/mass)
			}
		}
	}
	return s
}

func TestEmbedAgreesWithADenseSolver(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct{ n, parts, runs, length, k int }{
		{1, 1, 1, 1, 1}, {7, 2, 3, 3, 7}, {33, 1, 4, 5, 2}, {200, 1, 20, 4, 3}, {200, 5, 10, 9, 8},
		{150, 3, 2, 1 << 30, 5}, {200, 2, 10, 5, 30}, {120, 40, 3, 3, 4},
	} {
		g := chains(r, c.n, c.parts, c.runs, c.length)
		got := must.Get(Embed(t.Context(), g, c.k, 1))
		var exact mat.EigenSym
		s := symmetricForm(g)
		exact.Factorize(s, false)
		values := exact.Values(nil)
		slices.Reverse(values)
		vectors := mat.NewDense(c.n, c.k, nil)
		vectors.Apply(func(i, j int, _ float64) float64 { return float64(got.Vectors.Row(i)[j]) }, vectors)
		var gram, rayleigh mat.Dense
		gram.Mul(vectors.T(), vectors)
		rayleigh.Product(vectors.T(), s, vectors)
		slack := 0.0025*(1-values[min(c.n-1, 2*c.k+16)]) + 1e-5 // the squared sine times the gap
		for j, want := range values[:c.k] {
			if off := max(math.Abs(got.Values[j]-want), math.Abs(rayleigh.At(j, j)/gram.At(j, j)-want)); !(off <= slack) {
				t.Errorf("%+v: eigenvalue %d is %v, want %v", c, j, got.Values[j], want)
			}
			gram.Set(j, j, gram.At(j, j)-1)
		}
		if off := mat.Norm(&gram, math.Inf(1)); !(off < 0.02) {
			t.Errorf("%+v: the vectors are %v from orthonormal", c, off)
		}
	}
}

func TestThreadsDoNotChangeTheEmbedding(t *testing.T) {
	g := chains(rand.New(rand.NewPCG(2, 2)), 3000, 2, 25, 200)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var results [2]Embedding
	for i, threads := range []int{1, 5} {
		runtime.GOMAXPROCS(threads)
		results[i] = must.Get(Embed(t.Context(), g, 4, 1))
	}
	if !slices.Equal(results[0].Vectors.Data, results[1].Vectors.Data) {
		t.Error("one thread and five disagree")
	}
}
