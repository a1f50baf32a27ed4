package hierarchy_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/testenv/must"
)

func TestEveryCutHasKBranches(t *testing.T) {
	x := randomRows(rand.New(rand.NewPCG(3, 3)), 40, 2, 4)
	for _, method := range hierarchy.Methods() {
		tree := build(t, x, method)
		for k := 1; k <= x.Rows; k++ {
			if leaders, err := tree.Leaders(tree.Cut(k)); err != nil || len(leaders) != k {
				t.Fatalf("%s, k = %d: %d leaders, %v", method.Name, k, len(leaders), err)
			}
		}
	}
}

func TestLeadersRefuseLabelsThatAreNoCut(t *testing.T) {
	tree := build(t, rowsOf(1, 0, 1, 10, 12), hierarchy.Single)
	for _, labels := range [][]int32{{1, 2, 1, 2}, {1, 1, 1, 2}, {1, 2, 2, 2}, {1, 2, 3, 1}} {
		if _, err := tree.Leaders(labels); !fault.IsInput(err) {
			t.Errorf("%v: got %v", labels, err)
		}
	}
}

func pathLength(d distance.Matrix[float64], order []int32) (sum float64) {
	for i, leaf := range order[1:] {
		sum += d.At(int(order[i]), int(leaf))
	}
	return sum
}

func TestOptimalOrderBeatsEverySwap(t *testing.T) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 4))
		x := randomRows(rng, 2+rng.IntN(10), 3, []int{3, 1000}[seed%2])
		d, tree := must.Get(distance.Condensed(t.Context(), x, distance.Metric{})), build(t, x, hierarchy.Methods()[seed%7])
		least := math.Inf(1)
		for swaps := range 1 << len(tree) {
			swapped := slices.Clone(tree)
			for i := range swapped {
				if m := &swapped[i]; swaps>>i&1 == 1 {
					m.Left, m.Right = m.Right, m.Left
				}
			}
			least = min(least, pathLength(d, swapped.Order()))
		}
		ordered := must.Get(tree.OptimalOrder(t.Context(), d))
		assertClose(t, "the path", []float64{pathLength(d, ordered.Order())}, []float64{least}, 1e-12)
		for i, m := range ordered {
			if m.Left, m.Right = min(m.Left, m.Right), max(m.Left, m.Right); m != tree[i] {
				t.Fatalf("seed %d: merge %d has become %+v", seed, i, m)
			}
		}
	}
}

func TestNewickQuotesNames(t *testing.T) {
	names := []string{"a b", "it's (x):1;", "plain"}
	got := string(build(t, rowsOf(1, 0, 1, 4), hierarchy.Single).Newick(func(leaf int) string { return names[leaf] }))
	if want := "(plain:3,('a b':1,'it''s (x):1;':1):2);\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDeepTreesNeedNoDeepStack(t *testing.T) {
	const n = 100_000
	edges := make([]hierarchy.Edge, n-1)
	for i := range edges {
		edges[i] = hierarchy.Edge{A: i, B: i + 1, Height: float64(i)}
	}
	tree := hierarchy.FromEdges(edges)
	defer debug.SetMaxStack(debug.SetMaxStack(1 << 18))
	if got := slices.Max(tree.CutAt(tree.Heights(), 0)); got != n-1 {
		t.Errorf("the lowest cut has %d clusters", got)
	}
	if got := strings.Count(string(tree.Newick(strconv.Itoa)), "("); got != n-1 {
		t.Errorf("Newick has %d merges", got)
	}
}

func TestFromRowsNamesTheFault(t *testing.T) {
	for want, rows := range map[string][]float64{
		"merge 1 of the tree joins node 3,":      {0, 3, 1, 2, 1, 2, 2, 3},
		"merge 1 of the tree joins node 0.5":     {0.5, 1, 1, 2},
		"merge 1 of the tree joins node NaN":     {math.NaN(), 1, 1, 2},
		"node 1, which merge 1 has already":      {0, 1, 1, 2, 1, 2, 2, 2},
		"merge 1 of the tree has height -1":      {0, 1, -1, 2},
		"merge 2 of the tree has size 4, but jo": {0, 1, 1, 2, 2, 3, 2, 4},
		"merge 1 of the tree has size 2.5":       {0, 1, 1, 2.5},
	} {
		z := rowsOf(4, rows...)
		parts := distance.Given{Rows: z.Rows, Cols: z.Cols, Part: func(i int) (matrix.Dense[float64], error) { return z.Span(i, i+1), nil }}
		for start := range z.Rows + 1 {
			parts.Starts = append(parts.Starts, start)
		}
		if _, err := hierarchy.FromRows(t.Context(), parts); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// plainSplit is DIANA's step as the book states it, with each mean found afresh.
func plainSplit(d distance.Matrix[float64], rest []int32) (splinter []int32) {
	mean := func(i int32, group []int32) (sum float64) {
		others := slices.DeleteFunc(slices.Clone(group), func(j int32) bool { return j == i })
		for _, j := range others {
			sum += d.At(int(i), int(j)) / float64(len(others))
		}
		return sum
	}
	for len(rest) > 1 {
		gain := func(i int32) float64 { return mean(i, rest) - mean(i, splinter) }
		mover := slices.MaxFunc(rest, func(a, b int32) int { return cmp.Compare(gain(a), gain(b)) })
		if gain(mover) <= 0 {
			break
		}
		rest, splinter = slices.DeleteFunc(rest, func(i int32) bool { return i == mover }), append(splinter, mover)
	}
	return slices.Sorted(slices.Values(splinter))
}

func TestDivideSplitsEachNodeByTheBook(t *testing.T) {
	d := must.Get(distance.Condensed(t.Context(), randomRows(rand.New(rand.NewPCG(5, 5)), 60, 3, 1<<30), distance.Metric{}))
	tree := must.Get(hierarchy.Divide(t.Context(), d))
	leaves := func(node int) []int32 {
		return slices.Sorted(slices.Values(tree.Order()[tree.Starts()[node]:][:tree.Size(node)]))
	}
	for i, merge := range tree {
		members := leaves(d.N + i)
		if diameter := slices.Max(d.Select(members).Cells); merge.Height != diameter {
			t.Fatalf("merge %d is %+v, and its diameter %v", i, merge, diameter)
		}
		if splinter := plainSplit(d, members); !slices.Equal(splinter, leaves(merge.Left)) && !slices.Equal(splinter, leaves(merge.Right)) {
			t.Fatalf("merge %d does not split off %v", i, splinter)
		}
	}
}
