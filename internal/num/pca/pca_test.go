package pca

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/testenv/must"
)

func TestComponentsAgreeWithTheFullDecomposition(t *testing.T) {
	const wanted = 6
	for _, c := range []struct {
		n, d  int
		decay float64
	}{{300, 80, 0.9}, {300, 80, 0.4}, {1100, 130, 0.9}, {1100, 130, 0.4}} { // the tall ones use the scatter
		n, d, decay := c.n, c.d, c.decay
		r := rand.New(rand.NewPCG(1, 2))
		rows, plain, weights := matrix.New[float32](n, d), mat.NewDense(n, d, nil), make([]float64, n)
		for i := range n {
			weights[i] = float64(1 + r.IntN(4))
			for j := range d {
				rows.Row(i)[j] = float32(0.5 + r.NormFloat64()*math.Pow(decay, float64(j)))
				plain.Set(i, j, float64(rows.Row(i)[j]))
			}
		}
		var exact stat.PC
		if !exact.PrincipalComponents(plain, weights) {
			t.Fatal("no decomposition")
		}
		var axes mat.Dense
		exact.VectorsTo(&axes)
		variances := exact.VarsTo(nil)

		cloud := must.Get(NewCloud(t.Context(), rows, weights, false))
		if tall := n > 1000; tall != (cloud.scatter.Rows > 0) {
			t.Fatalf("%d rows have a scatter of %d", n, cloud.scatter.Rows)
		}
		found, err := cloud.Components(t.Context(), wanted, 3, r)
		if err != nil || found.Axes.Rows != wanted {
			t.Fatal(found.Axes.Rows, err)
		}
		for c := range wanted {
			share, cosine := variances[c]/floats.Sum(variances), matrix.Dot(widened(found.Axes.Row(c)), mat.Col(nil, c, &axes))
			if math.Abs(found.Shares[c]/share-1) > 1e-3 || math.Abs(cosine) < 0.9999 {
				t.Errorf("decay %v, component %d: share %v, want %v; cosine %v", decay, c, found.Shares[c], share, cosine)
			}
		}
	}
}

func TestRefiningGoesOnWithTheSameSteps(t *testing.T) {
	rows, r := matrix.New[float32](200, 90), rand.New(rand.NewPCG(5, 6))
	for i := range rows.Data {
		rows.Data[i] = float32(r.NormFloat64())
	}
	cloud := must.Get(NewCloud(t.Context(), rows, slices.Repeat([]float64{1}, rows.Rows), false))
	rough, _ := cloud.Components(t.Context(), 5, 1, rand.New(rand.NewPCG(7, 8)))
	want, _ := cloud.Components(t.Context(), 5, 4, rand.New(rand.NewPCG(7, 8)))
	if got, err := cloud.Refine(t.Context(), rough, 3); err != nil || !slices.Equal(got.Axes.Data, want.Axes.Data) || got.Explained(5) <= rough.Explained(5) {
		t.Errorf("shares %v, from %v; want %v (%v)", got.Shares, rough.Shares, want.Shares, err)
	}
}

func TestSpanOfDependentRows(t *testing.T) {
	const n, d = 30, 50
	r := rand.New(rand.NewPCG(3, 4))
	rows := matrix.New[float32](n, d)
	for i := 1; i < n; i++ { // the first is zero, and every third repeats the one before
		for j := range d {
			if rows.Row(i)[j] = 100 + r.Float32(); i%3 == 2 {
				rows.Row(i)[j] = rows.Row(i - 1)[j]
			}
		}
	}
	basis := must.Get(Span(t.Context(), matrix.Dense[float32]{Rows: n, Cols: d, Data: slices.Clone(rows.Data)}))
	for a := range basis.Rows {
		for b := range a + 1 {
			want := float64(1 - min(a-b, 1))
			if got := matrix.Dot(widened(basis.Row(a)), widened(basis.Row(b))); math.Abs(got-want) > 1e-4 {
				t.Fatalf("axes %d and %d have the product %v", a, b, got)
			}
		}
	}
	for i := range n {
		rest := widened(rows.Row(i))
		for a := range basis.Rows {
			axis := widened(basis.Row(a))
			floats.AddScaled(rest, -matrix.Dot(rest, axis), axis)
		}
		if left := floats.Norm(rest, 2); left > 0.02 {
			t.Errorf("row %d lies %v outside the span", i, left)
		}
	}
}

func widened(values []float32) []float64 {
	return matrix.Convert[float64](matrix.Dense[float32]{Rows: 1, Cols: len(values), Data: values}).Data
}

func TestLongRowsHaveTheSameGram(t *testing.T) {
	rows, r := matrix.New[float32](101, 8300), rand.New(rand.NewPCG(1, 2))
	for i := range rows.Data {
		rows.Data[i] = float32(r.IntN(7) - 3) // so that no sum is rounded
	}
	got, err := gramOf(t.Context(), rows)
	if want, _ := product(t.Context(), rows, rows); err != nil || !slices.Equal(got.Data, want.Data) {
		t.Errorf("the products differ: %v", err)
	}
}

func TestTallRowsOfLowRankKeepAllTheirVariance(t *testing.T) {
	const rank = 3
	r := rand.New(rand.NewPCG(3, 4))
	axes, rows := matrix.New[float32](rank, 140), matrix.New[float32](1200, 140)
	for i := range axes.Data {
		axes.Data[i] = float32(r.NormFloat64())
	}
	for i := range rows.Rows {
		for a := range rank {
			score := float32(r.NormFloat64() * math.Pow(0.05, float64(a)))
			for j, v := range axes.Row(a) {
				rows.Row(i)[j] += score * v
			}
		}
	}
	cloud := must.Get(NewCloud(t.Context(), rows, slices.Repeat([]float64{1}, rows.Rows), false))
	found := must.Get(cloud.Components(t.Context(), 50, 3, r))
	if found.Axes.Rows < rank || math.Abs(found.Explained(rank)-1) > 1e-5 || math.Abs(found.Shares[2]/found.Shares[1]/0.0025-1) > 0.5 {
		t.Errorf("%d axes with the shares %v", found.Axes.Rows, found.Shares)
	}
}
