package hierarchy_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/hierarchy/hierarchytest"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/testenv/must"
)

// randomRows has features drawn from 0 to levels-1: the fewer levels, the more ties.
func randomRows(rng *rand.Rand, n, features, levels int) matrix.Dense[float64] {
	x := matrix.New[float64](n, features)
	for i := range x.Data {
		x.Data[i] = float64(rng.IntN(levels))
	}
	return x
}

func converted[T distance.Float](d distance.Matrix[float64]) distance.Matrix[T] {
	cells := distance.NewMatrix[T](d.N)
	for i, v := range d.Cells {
		cells.Cells[i] = T(v)
	}
	return cells
}

func TestLinkJoinsClosestPairs(t *testing.T) {
	methods := append(hierarchy.Methods(),
		hierarchy.Custom(hierarchy.Coefficients{AlphaI: 0.625, AlphaJ: 0.625, Beta: -0.25}),
		hierarchy.Custom(hierarchy.Coefficients{AlphaI: 0.3, AlphaJ: 0.6, Beta: 0.05, Gamma: 0.1}))
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 1))
		n := 1 + rng.IntN(70)
		d := must.Get(distance.Condensed(t.Context(), randomRows(rng, n, 1+rng.IntN(4), []int{1, 2, 4, 1000}[seed%4]), distance.Metric{}))
		var weights []float64
		for range n * int(seed%3%2) {
			weights = append(weights, float64(1+rng.IntN(5)))
		}
		for _, method := range methods {
			wide := must.Get(hierarchy.Link(t.Context(), converted[float64](d), method, weights))
			if err := hierarchytest.Replay(wide, d, method, weights, 1e-9); err != nil {
				t.Fatalf("seed %d, %s: %v", seed, method.Name, err)
			}
			narrow := must.Get(hierarchy.Link(t.Context(), converted[float32](d), method, weights))
			if err := hierarchytest.Replay(narrow, d, method, weights, 1e-4); err != nil {
				t.Fatalf("seed %d, %s, float32: %v", seed, method.Name, err)
			}
		}
	}
}

func TestReplayNoticesAWrongTree(t *testing.T) {
	d := must.Get(distance.Condensed(t.Context(), randomRows(rand.New(rand.NewPCG(1, 1)), 20, 3, 1000), distance.Metric{}))
	good := must.Get(hierarchy.Link(t.Context(), converted[float64](d), hierarchy.Average, nil))
	taller := slices.Clone(good)
	taller[5].Height *= 1.001
	for name, tree := range map[string]hierarchy.Tree{
		"another method": must.Get(hierarchy.Link(t.Context(), converted[float64](d), hierarchy.Single, nil)),
		"a wrong height": taller,
	} {
		if hierarchytest.Replay(tree, d, hierarchy.Average, nil, 1e-9) == nil {
			t.Errorf("%s passed", name)
		}
	}
}

func TestAWeightCountsAsCopies(t *testing.T) {
	x := randomRows(rand.New(rand.NewPCG(2, 1)), 6, 2, 1000)
	copies := x.Select([]int32{0, 0, 0, 1, 2, 2, 3, 4, 4, 4, 4, 5})
	for _, method := range hierarchy.Methods() {
		weighted := must.Get(hierarchy.Link(t.Context(), must.Get(distance.Condensed(t.Context(), x, distance.Metric{})), method, []float64{3, 1, 2, 1, 4, 1}))
		copied := must.Get(hierarchy.Link(t.Context(), must.Get(distance.Condensed(t.Context(), copies, distance.Metric{})), method, nil))
		assertClose(t, method.Name, weighted.Heights(), copied[6:].Heights(), 1e-9)
	}
}
