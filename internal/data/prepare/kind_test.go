package prepare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func logNormal(r *rand.Rand, sigma float64) float64 { return math.Exp(sigma * r.NormFloat64()) }

// levels returns a log-normal level for each of some columns.
func levels(columns int, sigma float64) []float64 {
	return generate(1, columns, func(r *rand.Rand, _, _ int) float64 { return logNormal(r, sigma) })[0]
}

// sequenced returns counts about a given mean, with every other row four times as deep.
func sequenced(rows, genes int, mean float64) [][]float64 {
	rates := levels(genes, 1.5)
	return generate(rows, genes, func(r *rand.Rand, i, j int) float64 {
		return distuv.Poisson{Lambda: mean * rates[j] * float64(1+i%2*3), Src: r}.Rand()
	})
}

// documents returns counts of terms, whose first few are in nearly every row.
func documents(rows, terms, stopWords int) [][]float64 {
	return generate(rows, terms, func(r *rand.Rand, _, j int) float64 {
		if j < stopWords {
			return float64(r.IntN(9))
		}
		return distuv.Poisson{Lambda: 5 / float64(j+20), Src: r}.Rand()
	})
}

func mapped(numbers [][]float64, f func(float64) float64) [][]float64 {
	return generate(len(numbers), len(numbers[0]), func(_ *rand.Rand, i, j int) float64 { return f(numbers[i][j]) })
}

func steps(f *Fitted) string { return strings.Join(f.Report.Steps, "\n") }

func TestTheKindIsToldFromTheValues(t *testing.T) {
	const rows, wide = 120, 600
	level := levels(wide, 1.4)
	cells := func(columns int, value func(r *rand.Rand, i, j int) float64) [][]float64 {
		return generate(rows, columns, value)
	}
	intensities := cells(wide, func(r *rand.Rand, _, j int) float64 { return 100 * level[j] * logNormal(r, 0.5) })
	shallow := sequenced(rows, wide, 0.5)
	marker := func(r *rand.Rand, i, j int) float64 { return float64(i>>(j%3)&1) * logNormal(r, 0.6) }
	for name, c := range map[string]struct {
		numbers [][]float64
		kind    string
	}{
		"cells":           {sequenced(rows, wide, 0.02), "counts"},
		"bulk":            {sequenced(rows, wide, 200), "counts"},
		"a panel":         {sequenced(rows, 60, 5), "counts"},
		"even genes":      {cells(wide, func(r *rand.Rand, i, _ int) float64 { return distuv.Poisson{Lambda: float64(3 + i%2*9), Src: r}.Rand() }), "counts"},
		"TPM":             {cells(wide, func(_ *rand.Rand, i, j int) float64 { return shallow[i][j] * level[wide-1-j] }), "counts"},
		"intensities":     {intensities, "intensities"},
		"floored":         {mapped(intensities, func(v float64) float64 { return math.Round(min(max(v, 20), 16000)) }), "intensities"},
		"less background": {mapped(intensities, func(v float64) float64 { return v - 30 }), "intensities"},
		"words":           {documents(rows, wide, 0), "term frequencies"},
		"stop words":      {documents(rows, 2000, 10), "term frequencies"},
		"weighted words":  {mapped(documents(rows, wide, 0), func(v float64) float64 { return v / 7 }), "term frequencies"},
		"flow":            {cells(8, func(r *rand.Rand, i, j int) float64 { return 60*r.NormFloat64() + 9000*marker(r, i, j) }), "cytometry"},
		"mass":            {cells(30, func(r *rand.Rand, i, j int) float64 { return 90 * marker(r, i, j) }), "cytometry"},

		"logged counts":      {mapped(sequenced(rows, wide, 1), math.Log1p), ""},
		"logged intensities": {mapped(intensities, math.Log2), ""},
		"logged channels":    {cells(8, func(r *rand.Rand, i, j int) float64 { return 0.1*r.NormFloat64() + 3*marker(r, i, j) }), ""},
		"log ratios":         {cells(wide, func(r *rand.Rand, _, j int) float64 { return r.NormFloat64() * level[j] }), ""},
		"activations":        {cells(wide, func(r *rand.Rand, _, _ int) float64 { return max(0, r.ExpFloat64()-0.3) }), ""},
		"dark pictures":      {cells(wide, func(r *rand.Rand, _, _ int) float64 { return math.Floor(256 * math.Pow(r.Float64(), 8)) }), ""},
		"proportions":        {cells(wide, func(r *rand.Rand, _, _ int) float64 { return math.Pow(r.Float64(), 6) }), ""},
		"ratings":            {cells(wide, func(r *rand.Rand, i, _ int) float64 { return float64(r.IntN(2 + i%2*3)) }), ""},
		"a few counts":       {sequenced(rows, 10, 5), ""},
	} {
		s := sheet{numbers: c.numbers}
		fitted := mustFit(t, s, Options{})
		if said := steps(fitted); strings.Contains(said, " for "+c.kind) != (c.kind != "") {
			t.Errorf("%s, which are %q: %s", name, c.kind, said)
		}
		if err := fitted.Recipe.Check(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if r := mustFit(t, s, Options{Normalize: None}).Recipe; r.normalises() || r.Cofactors != nil {
			t.Errorf("%s are changed under --normalize none", name)
		}
		if r := mustFit(t, s, Options{Scale: None}).Recipe; r.Factors != nil || r.Cofactors != nil || r.Metric != "" {
			t.Errorf("%s are scaled under --scale none", name)
		}
		if table, err := Load(t.Context(), s.source(), Options{}); err != nil || !slices.Equal(table.Data, slices.Concat(c.numbers...)) {
			t.Errorf("%s are not loaded as they are: %v", name, err)
		}
	}
}

func TestTermsFollowTheFormula(t *testing.T) {
	s := sheet{numbers: [][]float64{{1, 3, 0}, {1, 0, 1}, {0, 0, 1}, {1, 0, 0}}}
	table, err := Load(t.Context(), s.source(), Options{Normalize: Terms})
	if err != nil {
		t.Fatal(err)
	}
	common, rare := math.Log(2)*math.Log(5.0/4), math.Log(4)*math.Log(5.0/2)
	length := math.Hypot(common, rare)
	wantNear(t, "the error", apart(table.Row(0), []float64{common / length, rare / length, 0}), 0, 1e-12)

	points := mustFit(t, sheet{numbers: documents(300, 400, 0)}, Options{}).Points
	wantNear(t, "a projected row's length", apart(points.Row(0), make([]float32, points.Cols)), 1, 1e-6)
}

func TestRowsThatAreNoCounts(t *testing.T) {
	s := sheet{numbers: sequenced(2000, 110, 1)}
	clear(s.numbers[7])
	fitted := mustFit(t, s, Options{})
	table, err := Load(t.Context(), s.source(), Options{Normalize: Auto})
	if err != nil || fitted.Report.Usable != 1999 || table.Rows != 1999 || apply(t, fitted.Recipe, s).Usable[7] {
		t.Errorf("a row of zeros is used: %s, %v", steps(fitted), err)
	}
	s.numbers[7][0] = -1
	if fitted = mustFit(t, s, Options{}); fitted.Report.Usable != 2000 || fitted.Recipe.LogUnit == 0 {
		t.Errorf("with a negative value: %s", steps(fitted))
	}
}

func TestOnlyASkewedContinuumTakesLogs(t *testing.T) {
	s := sheet{names: "age,income,claims,groups,balance", numbers: generate(500, 5, func(r *rand.Rand, i, j int) float64 {
		return []float64{
			40 + 8*r.NormFloat64(), 3e4 * logNormal(r, 1), float64(i%2) * r.ExpFloat64(), 10 + r.NormFloat64() + float64(i%10/9*90), logNormal(r, 1) - 1,
		}[j]
	})}
	if said := steps(mustFit(t, s, Options{})); !strings.Contains(said, "skewed columns: income, claims\n") {
		t.Error(said)
	}
	shape := sheet{numbers: generate(500, 2, func(r *rand.Rand, _, _ int) float64 { return r.ExpFloat64() })}
	if said := steps(mustFit(t, shape, Options{})); said != "" {
		t.Errorf("unnamed coordinates: %s", said)
	}
}

func TestASecondPeakOrAPileIsNoTail(t *testing.T) {
	for _, rows := range []int{60, 2000} {
		s := sheet{names: "income,wait,share,peaks,capped", numbers: generate(rows, 5, func(r *rand.Rand, i, j int) float64 {
			low := 5 * logNormal(r, 0.8)
			if i%3 > 0 {
				return []float64{3e4 * logNormal(r, 1), r.ExpFloat64(), low, low, low}[j]
			}
			return []float64{3e4 * logNormal(r, 1), r.ExpFloat64(), 100 - 4*r.ExpFloat64(), 80 + 8*r.NormFloat64(), 60}[j]
		})}
		if said := steps(mustFit(t, s, Options{})); !strings.Contains(said, "skewed columns: income, wait\n") {
			t.Errorf("%d rows: %s", rows, said)
		}
	}
}

func TestColumnsBesideAVector(t *testing.T) {
	const length = 64
	names := "n_tokens,price,score"
	for j := range length {
		names += fmt.Sprintf(",e%d", j)
	}
	numbers := generate(100, 3+length, func(r *rand.Rand, _, j int) float64 {
		return []float64{float64(r.IntN(500)), 90 * r.Float64(), r.Float64(), r.NormFloat64()}[min(j, 3)]
	})
	for want, got := range map[int]*Fitted{
		length + 1: mustFit(t, sheet{names: names, numbers: numbers}, Options{}),
		length + 2: mustFit(t, sheet{numbers: numbers}, Options{}),
		length + 3: mustFit(t, sheet{names: names, numbers: numbers}, Options{Columns: []string{"1-67"}}),
	} {
		if got.Report.Features != want || len(got.Recipe.Numbers) != want {
			t.Errorf("%d features, want %d: %s", got.Report.Features, want, steps(got))
		}
	}
}

func TestCategoriesAreFeaturesWhenTheyAreHalfOfTheTable(t *testing.T) {
	flag := slices.Repeat([]string{"true", "false"}, 10)
	for names, want := range map[string]int{
		"legs,mass,hair,eggs,milk":            5,
		"legs,mass,hair,eggs,class":           2,
		"x,y,hair,eggs,milk":                  2,
		"legs,mass,age,length,hair,eggs,milk": 4,
	} {
		numbers := generate(20, strings.Count(names, ",")-2, func(r *rand.Rand, i, _ int) float64 { return r.Float64() + float64(i%2) })
		if got := mustFit(t, sheet{names: names, numbers: numbers, texts: [][]string{flag, flag, flag}}, Options{}).Report.Features; got != want {
			t.Errorf("%s gives %d features, want %d", names, got, want)
		}
	}
}
