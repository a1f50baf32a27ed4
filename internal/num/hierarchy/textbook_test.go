package hierarchy_test

import (
	"slices"
	"testing"

	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/testenv/must"
)

func rowsOf(cols int, values ...float64) matrix.Dense[float64] {
	return matrix.Dense[float64]{Rows: len(values) / cols, Cols: cols, Data: values}
}

func TestSixPoints(t *testing.T) {
	tree := build(t, rowsOf(2, 2, 3, 4, 5, 7, 4, 2, 4, 3, 2, 8, 3), hierarchy.Single)
	assertClose(t, "heights", tree.Heights(), []float64{1, 1.41421356, 1.41421356, 2.23606798, 3.16227766}, 1e-8)
	shallow := must.Get(tree.Inconsistency(t.Context(), 2))
	assertClose(t, "depth 2", shallow.Row(4), []float64{2.27085307, 0.87455104, 3, 1.01929396}, 1e-8)
	assertClose(t, "depth 4", must.Get(tree.Inconsistency(t.Context(), 4)).Row(4), []float64{1.84535455, 0.86216774, 5, 1.52745578}, 1e-8)
	var coefficients []float64
	for i := range shallow.Rows {
		coefficients = append(coefficients, shallow.Row(i)[hierarchy.CoefficientColumn])
	}
	if got := tree.CutAt(tree.Monotone(coefficients), 1); !slices.Equal(got, []int32{2, 2, 1, 2, 2, 1}) {
		t.Errorf("the inconsistent cut is %v", got)
	}
}

func TestSixItemsByDistance(t *testing.T) {
	d := distance.Matrix[float64]{N: 6, Cells: []float64{4, 13, 24, 12, 8, 10, 22, 11, 10, 7, 3, 9, 6, 18, 8.5}}
	assertClose(t, "heights", must.Get(hierarchy.Build(t.Context(), d, hierarchy.Single, nil)).Heights(), []float64{3, 4, 6, 8, 8.5}, 0)
}

func TestFivePoints(t *testing.T) {
	tree := build(t, rowsOf(2, 1, 1, 2, 1, 5, 4, 6, 5, 6.5, 6), hierarchy.Single)
	assertClose(t, "heights", tree.Heights(), []float64{1, 1.118, 1.414, 4.243}, 5e-4)
}

// Kaufman and Rousseeuw's five objects.
func TestDivideFiveObjects(t *testing.T) {
	tree := must.Get(hierarchy.Divide(t.Context(), distance.Matrix[float64]{N: 5, Cells: []float64{2, 6, 10, 9, 5, 9, 8, 4, 5, 3}}))
	want := hierarchy.Tree{{0, 1, 2, 2}, {3, 4, 3, 2}, {2, 6, 5, 3}, {5, 7, 10, 5}}
	if !slices.Equal(tree, want) {
		t.Errorf("got %v", tree)
	}
}
