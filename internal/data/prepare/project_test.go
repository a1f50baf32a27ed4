package prepare

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFewWideItemsKeepEveryDistance(t *testing.T) {
	s := sheet{numbers: generate(40, 900, func(r *rand.Rand, i, j int) float64 { return r.NormFloat64() + float64(30*(i%2)+j) })}
	block := apply(t, mustFit(t, s, Options{}).Recipe, s)
	if block.Cols > 40 {
		t.Fatalf("40 items have %d dimensions", block.Cols)
	}
	for a := range s.numbers {
		for b := range a {
			wantNear(t, "the change in a distance", between(block.Dense, a, b)/apart(s.numbers[a], s.numbers[b]), 1, 1e-4)
		}
	}
}

func TestRotatedRowsThatAreKnownAreNotProjectedAgain(t *testing.T) {
	s := sheet{numbers: generate(140, 300, func(r *rand.Rand, _, _ int) float64 { return r.NormFloat64() })}
	fitted, known := mustFit(t, s, Options{PCA: Off, MayRotate: true}), map[uint64]int32{}
	whole := apply(t, fitted.Recipe, s)
	for _, key := range fitted.Points.Keys {
		if key != whole.Keys[139] {
			known[key] = 0
		}
	}
	binding, err := fitted.Recipe.Bind(s.stored(double, 140).Schema)
	if err != nil {
		t.Fatal(err)
	}
	block, err := binding.PrepareNew(s.chunk(double, 0, 140), 0, known)
	if err != nil || block.Cols > 140 || !slices.Equal(block.Keys, whole.Keys) || len(known) != 139 {
		t.Fatalf("%d dimensions, or other keys: %v", block.Cols, err)
	}
	if !slices.Equal(block.Row(139), whole.Row(139)) || slices.Equal(block.Row(0), whole.Row(0)) {
		t.Error("the new row was not projected, or a known one was")
	}
}

func TestComponentsFollowTheStructure(t *testing.T) {
	for _, c := range []struct{ groups, hint, least, most int }{{4, 4, 3, minComponents}, {30, 0, 29, 35}, {200, 200, 80, manyComponents}} {
		centres := generate(c.groups, 200, func(r *rand.Rand, _, _ int) float64 { return 4 * r.Float64() })
		s := sheet{numbers: generate(1000, 200, func(r *rand.Rand, i, j int) float64 { return centres[i%c.groups][j] + r.NormFloat64()/4 })}
		if got := mustFit(t, s, Options{Clusters: c.hint}).Points.Cols; got < c.least || got > c.most {
			t.Errorf("%d groups get %d components", c.groups, got)
		}
		if got := mustFit(t, s, Options{PCA: Off}).Points.Cols; got != 200 {
			t.Errorf("--pca off leaves %d features", got)
		}
	}
}

func TestWideSparseRowsAreThinnedFirst(t *testing.T) {
	const common = variableFeatures
	s := sheet{numbers: generate(300, common+50, func(_ *rand.Rand, i, j int) float64 {
		if i == 0 && j == common || i > 0 && j < common && j%100 == i%100 {
			return -1 - float64(i)/1000
		}
		return 0
	})}
	fitted, err := Fit(t.Context(), s.stored(sparse, 100), Options{Metric: Cosine}, 300, 0)
	if err != nil {
		t.Fatal(err)
	}
	if kept := fitted.Recipe.Kept; len(kept) != common || kept[common-1] != common-1 || fitted.Report.Usable != 300 {
		t.Errorf("%d features are kept, for %d rows", len(kept), fitted.Report.Usable)
	}
}

func TestEqualWideRowsAreOnePoint(t *testing.T) {
	s := sheet{numbers: generate(5, 300, func(_ *rand.Rand, _, j int) float64 { return float64(j) })}
	for _, pca := range []string{Auto, "3"} {
		if points := mustFit(t, s, Options{PCA: pca}).Points; points.Rows != 1 || points.Cols == 0 {
			t.Errorf("--pca %s gives %d × %d", pca, points.Rows, points.Cols)
		}
	}
}
