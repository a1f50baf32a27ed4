package prepare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/concord/concord/internal/data/dataset"
)

func TestFitDependsOnContentAlone(t *testing.T) {
	counts := func(r *rand.Rand, i, j int) float64 { return math.Floor(r.ExpFloat64() * float64((i%3+j)%4) / 2) }
	for name, c := range map[string]struct {
		numbers [][]float64
		options Options
		limit   int
	}{
		"duplicates":        {generate(3000, 3, counts), Options{}, 1000},
		"sampled":           {normals(40_000, 0, 1, 5, 300), Options{}, 500},
		"projected":         {generate(400, 130, counts), Options{}, 1000},
		"rotated":           {generate(30, 200, counts), Options{Metric: Correlation}, 1000},
		"counts":            {generate(300, 60, counts), Options{Normalize: dataset.Counts, TopVariable: 20}, 100},
		"recognised counts": {sequenced(300, 200, 1), Options{}, 1000},
		"terms":             {documents(300, 400, 0), Options{}, 1000},
		"codes":             {generate(900, 3, func(r *rand.Rand, _, _ int) float64 { return []float64{r.Float64(), 0, -999}[max(0, r.IntN(20)-17)] }), Options{}, 100},
		"categorical":       {generate(500, 4, counts), Options{Categorical: []string{"2"}}, 1000},
		"weights and gaps": {generate(2000, 3, func(r *rand.Rand, i, j int) float64 {
			if j == 0 {
				return r.Float64()
			}
			return []float64{0, 1, 2, 7, gap}[r.IntN(5)]
		}), Options{Weights: "1"}, 10},
	} {
		t.Run(name, func(t *testing.T) {
			want, err := Fit(t.Context(), sheet{numbers: c.numbers}.source(), c.options, c.limit, 7)
			if err != nil {
				t.Fatal(err)
			}
			for _, form := range []storage{double, single, sparse} {
				rand.New(rand.NewPCG(3, uint64(form))).Shuffle(len(c.numbers), reflect.Swapper(c.numbers))
				for _, row := range c.numbers[:len(c.numbers)/2] {
					if j := slices.Index(row, 0); j >= 0 {
						row[j] = math.Copysign(0, -1)
					}
				}
				threads := runtime.GOMAXPROCS(1 + int(form))
				got, err := Fit(t.Context(), sheet{numbers: c.numbers}.stored(form, 17+200*int(form)), c.options, c.limit, 7)
				runtime.GOMAXPROCS(threads)
				if err != nil || fmt.Sprint(got.Recipe, got.Points, got.Report) != fmt.Sprint(want.Recipe, want.Points, want.Report) {
					t.Errorf("storage %d gives another result (error %v)", form, err)
				}
			}
		})
	}
}

func TestEveryRowFindsItsPoint(t *testing.T) {
	numbers := generate(300, 120, func(r *rand.Rand, i, j int) float64 { return r.NormFloat64() + float64(i%3*(j%2)) })
	s := sheet{numbers: append(numbers, numbers[:50]...)}
	fitted := mustFit(t, s, Options{})
	if fitted.Report.Distinct != 300 || fitted.Points.Cols >= 120 {
		t.Fatalf("%d distinct rows of width %d", fitted.Report.Distinct, fitted.Points.Cols)
	}
	block := apply(t, fitted.Recipe, s)
	counts := make([]float64, fitted.Points.Rows)
	for i, key := range block.Keys {
		point, found := slices.BinarySearch(fitted.Points.Keys, key)
		alone := apply(t, fitted.Recipe, sheet{numbers: s.numbers[i : i+1]})
		if !found || !slices.Equal(fitted.Points.Row(point), block.Row(i)) || !slices.Equal(alone.Data, block.Row(i)) {
			t.Fatalf("row %d differs from its point, or from itself alone", i)
		}
		counts[point]++
	}
	if !slices.Equal(counts, fitted.Points.Weights) {
		t.Error("the weights are not the counts")
	}
}

func TestKeysTellSimilarRowsApart(t *testing.T) {
	const columns = 16
	numbers := generate(1<<columns, columns, func(_ *rand.Rand, i, j int) float64 { return float64(i>>j&1*2 - 1) })
	if got := mustFit(t, sheet{numbers: numbers}, Options{}).Points.Rows; got != len(numbers) {
		t.Errorf("%d of %d rows of signs are distinct", got, len(numbers))
	}
}

func TestSampleKeepsHeavyRowsAndTheTotalWeight(t *testing.T) {
	const spread, heavy, limit, seeds = 5000, 1000, 200, 20
	s := sheet{numbers: append(normals(spread, 0, 1, 0, 1), slices.Repeat([][]float64{{50, 50}}, heavy)...)}
	total := 0.0
	for seed := range uint64(seeds) {
		fitted, err := Fit(t.Context(), s.source(), Options{}, limit, seed)
		if err != nil {
			t.Fatal(err)
		}
		if fitted.Points.Rows != limit || fitted.Report.Distinct != spread+1 || slices.Max(fitted.Points.Weights) != heavy {
			t.Fatalf("%d points of %d; the heaviest weighs %v", fitted.Points.Rows, fitted.Report.Distinct, slices.Max(fitted.Points.Weights))
		}
		for _, w := range fitted.Points.Weights {
			total += w / seeds
		}
	}
	wantNear(t, "the mean total weight", total, spread+heavy, 3*spread/math.Sqrt(limit*seeds))
}

func TestExtremeMagnitudesKeepTheirGeometry(t *testing.T) {
	for _, c := range []struct{ offset, factor float64 }{{1e9, 1}, {0, 1e25}, {0, 1e-40}, {0, 1e306}, {1e15, 1}, {0, 1e-300}} {
		for _, scale := range []string{Auto, Standard, Robust} {
			s := sheet{numbers: column(0, 1, 2, 10, 11, 12)}
			for _, row := range s.numbers {
				row[0] = c.offset + c.factor*row[0]
			}
			block := apply(t, mustFit(t, s, Options{Scale: scale}).Recipe, s)
			step := float32(between(block.Dense, 0, 1))
			if square := float64(step * step); square == 0 || math.IsInf(square, 0) {
				t.Errorf("%v, scale %s: a step of %v has no square", c, scale, step)
			}
			wantNear(t, "the ratio of distances", between(block.Dense, 0, 5)/float64(step), 12, 1e-5)
		}
	}
}

func TestOneWildCellLeavesTheOthersAlone(t *testing.T) {
	groups := func(r *rand.Rand, i, j int) float64 { return r.NormFloat64() + float64(4*((i+j)%3)) }
	for name, numbers := range map[string][][]float64{
		"one unit":  generate(200, 4, groups),
		"two units": normals(200, 40, 5, 4000, 800, 17, 2, 200, 14),
		"projected": generate(400, 150, groups),
		"rotated":   generate(40, 150, groups),
	} {
		for _, fenceFactor := range []float64{99999999, -1e300} {
			clean := sheet{numbers: numbers}
			dirty := sheet{numbers: append(slices.Clone(numbers), append([]float64{fenceFactor}, numbers[0][1:]...))}
			want, got := apply(t, mustFit(t, clean, Options{}).Recipe, clean), apply(t, mustFit(t, dirty, Options{}).Recipe, dirty)
			for i := range 20 {
				wantNear(t, name+": the change in a distance", between(got.Dense, i, i+1)/between(want.Dense, i, i+1), 1, 0.02)
			}
			if far := float32(between(got.Dense, 0, len(numbers))); far < 15 || math.IsInf(float64(far*far), 0) {
				t.Errorf("%s: the wild row lies %v away", name, far)
			}
		}
	}
}

func TestMissingValues(t *testing.T) {
	s := sheet{names: "a,b", numbers: [][]float64{{1, 5}, {2, gap}, {gap, gap}, {3, 6}, {4, 9}, {2, 6}}, ids: []string{"p", "q", "r", "s", "t", "u"}}
	filled := mustFit(t, s, Options{})
	block := apply(t, filled.Recipe, s)
	if r := filled.Report; r.Missing != 3 || r.Usable != 5 || r.Distinct != 4 || block.Keys[1] != block.Keys[5] || block.Usable[2] {
		t.Errorf("filling gives %+v and %+v", r, block)
	}
	dropped := apply(t, mustFit(t, s, Options{Missing: Drop}).Recipe, s)
	if !slices.Equal(dropped.Usable, []bool{true, false, false, true, true, true}) {
		t.Errorf("dropping keeps %v", dropped.Usable)
	}
	_, err := Fit(t.Context(), s.source(), Options{Missing: Refuse}, 10, 0)
	wantRefusal(t, err, `row 2 ("q"), column 2 ("b") has no value`)
}

func TestNewRowsAreCheckedInAnyStorage(t *testing.T) {
	fitted := sheet{numbers: [][]float64{{1, 5}, {2, 6}, {3, 9}}}
	binding, err := mustFit(t, fitted, Options{}).Recipe.Bind(fitted.source().Schema)
	if err != nil {
		t.Fatal(err)
	}
	s := sheet{numbers: [][]float64{{3, gap}, {math.Inf(1), 1}}}
	for _, form := range []storage{double, single, sparse} {
		if block, err := binding.Prepare(s.chunk(form, 0, 1), 0); err != nil || !slices.Equal(block.Data, []float32{1, 0}) {
			t.Errorf("storage %d: got %v, %v", form, block.Data, err)
		}
		_, err = binding.Prepare(s.chunk(form, 1, 2), 41)
		wantRefusal(t, err, "row 42, column 1 is infinite")
	}
}

func TestRefusals(t *testing.T) {
	plain := sheet{names: "a,b,kind", numbers: [][]float64{{2, 1}, {0, 0}, {1, -3}}, texts: [][]string{{"x", "y", "x"}}}
	square := sheet{numbers: [][]float64{{0, 1, 2}, {1, 0, 3}, {2, 3.0000001, 0}}}
	for want, c := range map[string]struct {
		sheet
		Options
	}{
		"row 2, column 1 is infinite":          {sheet{numbers: column(1, math.Inf(-1))}, Options{}},
		"row 2 is all zeros":                   {plain, Options{Metric: Cosine}},
		"row 2 is constant":                    {sheet{numbers: [][]float64{{1, 2, 3}, {0.1, 0.1, 0.1}, {3, 2, 1}}}, Options{Metric: Correlation}},
		"--input distances":                    {square, Options{}},
		"holds similarities":                   {square, Options{Input: dataset.Similarities}},
		"2 rows × 1 column":                    {sheet{numbers: column(gap, gap)}, Options{}},
		`no column "c"; the columns are a, b,`: {plain, Options{Columns: []string{"c"}}},
		"there is no column 4":                 {plain, Options{Drop: []string{"2-4"}}},
		"no column can be a feature":           {plain, Options{Drop: []string{"1:3"}}},
		"one column of numbers":                {plain, Options{Weights: "kind"}},
		`row 3, column 2 ("b") is -3, but a w`: {plain, Options{Weights: "b"}},
		"-3, which is no count":                {plain, Options{Normalize: dataset.Counts}},
		"weight 0":                             {sheet{numbers: [][]float64{{1, 0}, {2, 0}, {3, 0}}}, Options{Weights: "2"}},
		"--scale must be one of":               {plain, Options{Scale: "z"}},
		"--pca must be":                        {plain, Options{PCA: "0"}},
	} {
		_, err := Fit(t.Context(), c.source(), c.Options, 10, 0)
		wantRefusal(t, err, want)
	}
	mustFit(t, square, Options{Input: dataset.Observations})
	square.numbers[0][1] = 1.5
	mustFit(t, square, Options{})
}

func TestMetricsGiveTheirDistances(t *testing.T) {
	s := sheet{numbers: [][]float64{{1, 1, 4}, {3, 3, 12}, {1, 0, 0}, {1e-200, 0, 0}}}
	for metric, want := range map[string]float64{Cosine: 1 - 1/math.Sqrt(18), Correlation: 1.5} {
		fitted := mustFit(t, s, Options{Metric: metric})
		block := apply(t, fitted.Recipe, s)
		wantNear(t, metric, math.Pow(between(block.Dense, 0, 2), 2)/2, want, 1e-6)
		wantNear(t, metric+" of multiples", between(block.Dense, 0, 1)+between(block.Dense, 2, 3), 0, 1e-7)
	}
}

func TestCountsLoseTheirDepth(t *testing.T) {
	s := sheet{holds: dataset.Counts, numbers: [][]float64{{1, 0, 3, 4}, {2, 0, 6, 8}, {0, 0, 0, 0}, {16, 0, 0, 16}}}
	fitted := mustFit(t, s, Options{TopVariable: 2, Scale: None})
	if r := fitted.Recipe; r.Depth != 16 || !slices.Equal(r.Kept, []int32{0, 2}) || fitted.Report.Usable != 3 || fitted.Report.Distinct != 2 {
		t.Fatalf("got %+v and %+v", r, fitted.Report)
	}
	want := math.Hypot(math.Log1p(8)-math.Log1p(2), math.Log1p(6))
	wantNear(t, "the distance", between(apply(t, fitted.Recipe, s).Dense, 0, 3), want, 1e-6)
}

func TestQuantileAgreesWithSorting(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		var values []weighted
		var copies []float64
		for range 1 + r.IntN(12) {
			v := weighted{float64(r.IntN(8)), float64(1 + r.IntN(3))}
			values, copies = append(values, v), append(copies, slices.Repeat([]float64{v.value}, int(v.weight))...)
		}
		slices.Sort(copies)
		q := float64(1+r.IntN(3)) / 4
		at := q * float64(len(copies))
		if got, want := quantile(values, q), (copies[int(math.Ceil(at))-1]+copies[int(at)])/2; got != want {
			t.Fatalf("quantile %v of %v is %v, want %v", q, copies, got, want)
		}
	}
}
