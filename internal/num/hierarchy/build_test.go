package hierarchy_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/hierarchy/hierarchytest"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/testenv/must"
)

// large is past the sizes at which Build leaves the plain matrix.
const large = 2100

func build(t *testing.T, x matrix.Dense[float64], method *hierarchy.Method) hierarchy.Tree {
	t.Helper()
	return must.Get(hierarchy.Build(t.Context(), must.Get(distance.Measure(t.Context(), x, distance.Metric{})), method, nil))
}

func TestBuildJoinsClosestPairs(t *testing.T) {
	custom := hierarchy.Custom(hierarchy.Coefficients{AlphaI: 0.3, AlphaJ: 0.6, Beta: 0.05, Gamma: 0.1})
	for name, c := range map[string]struct {
		features, levels int
		heaviest         int                 // of the weights, if there are any
		stored           []*hierarchy.Method // to build from a matrix; the others go the same ways
	}{
		"no ties":         {features: 5, levels: 1 << 30},
		"ties and copies": {features: 3, levels: 9, heaviest: 3},
		"a matrix":        {features: 9, levels: 3, heaviest: 3, stored: []*hierarchy.Method{hierarchy.Single, hierarchy.Complete, hierarchy.Average, hierarchy.Ward, hierarchy.Centroid}},
		"uneven weights":  {features: 20, levels: 1 << 30, heaviest: 4, stored: []*hierarchy.Method{hierarchy.Ward, custom}},
	} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() {
				t.Skip("it is long")
			}
			rng := rand.New(rand.NewPCG(7, uint64(c.features)))
			points := must.Get(distance.Measure(t.Context(), randomRows(rng, large, c.features, c.levels), distance.Metric{}))
			d := must.Get(distance.Condense(t.Context(), points))
			var weights []float64
			for c.heaviest > 0 && len(weights) < large {
				weights = append(weights, float64(1+rng.IntN(c.heaviest)))
			}
			methods := hierarchy.Methods()
			if c.stored != nil {
				methods = c.stored
			}
			for _, method := range methods {
				var source distance.Source = points
				if c.stored != nil {
					source = converted[float64](d)
				}
				tree := must.Get(hierarchy.Build(t.Context(), source, method, weights))
				if err := hierarchytest.Replay(tree, d, method, weights, 1e-9); err != nil {
					t.Errorf("%s: %v", method.Name, err)
				}
			}
		})
	}
}

func TestBuildIgnoresTheNumberOfThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	x := randomRows(rand.New(rand.NewPCG(8, 8)), large, 4, 12)
	trees := func(threads int) (all hierarchy.Tree) {
		runtime.GOMAXPROCS(threads)
		for _, method := range []*hierarchy.Method{hierarchy.Single, hierarchy.Average, hierarchy.Ward, hierarchy.Median} {
			all = append(all, build(t, x, method)...)
		}
		return append(all, must.Get(hierarchy.Build(t.Context(), must.Get(distance.Condensed(t.Context(), x, distance.Metric{})), hierarchy.Average, nil))...)
	}
	if !slices.Equal(trees(1), trees(5)) {
		t.Error("one thread and five give different trees")
	}
}

func TestAnOffsetChangesNoHeight(t *testing.T) {
	x := randomRows(rand.New(rand.NewPCG(9, 9)), 1100, 2, 1<<20)
	far := matrix.New[float64](x.Rows, x.Cols)
	for i, v := range x.Data {
		far.Data[i] = v + 1e15
	}
	assertClose(t, "ward", build(t, far, hierarchy.Ward).Heights(), build(t, x, hierarchy.Ward).Heights(), 1e-12)
}

func TestEqualItemsMergeAtZero(t *testing.T) {
	if testing.Short() {
		t.Skip("it is long")
	}
	for _, method := range hierarchy.Methods() {
		if tree := build(t, matrix.New[float64](large, 2), method); tree.Size(tree.Root()) != large || slices.Max(tree.Heights()) != 0 {
			t.Errorf("%s: the last merge is %+v", method.Name, tree[len(tree)-1])
		}
	}
}

func TestBuildStopsWhenCancelled(t *testing.T) {
	points := must.Get(distance.Measure(t.Context(), randomRows(rand.New(rand.NewPCG(1, 2)), large, 2, 1000), distance.Metric{}))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, method := range hierarchy.Methods() {
		if _, err := hierarchy.Build(ctx, points, method, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", method.Name, err)
		}
	}
}

func squares(n int) matrix.Dense[float64] {
	x := matrix.New[float64](n, 1)
	for i := range x.Data {
		x.Data[i] = math.Pow(float64(i), 2)
	}
	return x
}

func TestMorePairsThanInt32Holds(t *testing.T) {
	if testing.Short() {
		t.Skip("it is long")
	}
	for i, merge := range build(t, squares(65_537), hierarchy.Single) {
		if merge.Height != float64(2*i+1) || merge.Size != i+2 {
			t.Fatalf("merge %d is %+v", i, merge)
		}
	}
}
