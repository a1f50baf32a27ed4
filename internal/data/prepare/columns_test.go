package prepare

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestWhatIsNotAMeasurement(t *testing.T) {
	type maker = func(r *rand.Rand, i int) float64
	whole := func(low, n int) maker { return func(r *rand.Rand, _ int) float64 { return float64(low + r.IntN(n)) } }
	running := func(_ *rand.Rand, i int) float64 { return float64(i*7%120 + 1) }
	for _, c := range []struct {
		name    string
		value   maker
		feature bool
	}{
		{"position", running, false},
		{"step", func(_ *rand.Rand, i int) float64 { return float64(i % 40) }, false},
		{"Sample Number", whole(1, 90), false},
		{"CustomerID", whole(1000, 9000), false},
		{"year", whole(2007, 3), false},
		{"order_date", whole(20240101, 28), false},
		{"timestamp", func(r *rand.Rand, _ int) float64 { return 1.7e9 + 1e6*r.Float64() }, false},
		{"x", running, true},
		{"copy number", whole(0, 9), true},
		{"number of children", whole(0, 5), true},
		{"income per year", whole(20000, 9000), true},
		{"years", whole(1, 30), true},
		{"lipid", whole(100, 90), true},
		{"reaction time", whole(200, 500), true},
		{"index", func(r *rand.Rand, _ int) float64 { return r.Float64() }, true},
		{"dose", func(_ *rand.Rand, i int) float64 { return float64(i % 4) }, true},
	} {
		s := sheet{names: c.name + ",size", numbers: generate(120, 2, func(r *rand.Rand, i, j int) float64 { return r.Float64() })}
		r := rand.New(rand.NewPCG(1, 1))
		for i, row := range s.numbers {
			row[0] = c.value(r, i)
			row[1] += row[0]
		}
		if got := mustFit(t, s, Options{}).Report.Features == 2; got != c.feature {
			t.Errorf("%q is a feature: %v", c.name, got)
		}
		if got := mustFit(t, s, Options{Columns: []string{c.name, "2"}}).Report.Features; got != 2 {
			t.Errorf("asking for %q gives %d features", c.name, got)
		}
		if got := mustFit(t, s, Options{Drop: []string{"size"}}).Recipe.Names(); !slices.Equal(got, []string{c.name}) {
			t.Errorf("with nothing but %q the features are %v", c.name, got)
		}
	}
}

func TestARunningNumberWithoutAHeader(t *testing.T) {
	s := sheet{numbers: generate(50, 3, func(r *rand.Rand, i, j int) float64 { return []float64{float64(i + 1), r.Float64(), r.Float64()}[j] })}
	if got := mustFit(t, s, Options{}).Recipe.Names(); !slices.Equal(got, []string{"column 2", "column 3"}) {
		t.Errorf("the features are %v", got)
	}
	if table, err := Load(t.Context(), s.source(), Options{}); err != nil || table.Cols != 3 {
		t.Errorf("an array loses a column: %v, %v", table, err)
	}
}

func TestTextIsUsedWhenAskedOrAlone(t *testing.T) {
	texts := [][]string{{"red", "blue", "red", ""}, {"Ann", "Bo", "Cy", "Di"}}
	mixed := sheet{names: "size,colour,name", numbers: column(1, 2, 3, 5), texts: texts}
	for want, got := range map[string]*Fitted{
		"size":                            mustFit(t, mixed, Options{}),
		"size;colour = blue;colour = red": mustFit(t, mixed, Options{Categorical: []string{"colour"}}),
		"colour = blue;colour = red":      mustFit(t, sheet{names: "colour,name", texts: texts}, Options{}),
	} {
		if names := strings.Join(got.Recipe.Names(), ";"); names != want {
			t.Errorf("the features are %s, want %s", names, want)
		}
	}
}

func TestAutomaticScaling(t *testing.T) {
	pixel := func(r *rand.Rand, _, j int) float64 {
		if j%3 == 0 { // a margin, nearly always blank
			return float64(r.IntN(100) / 99)
		}
		return float64(r.IntN(256))
	}
	summary := generate(300, 150, func(r *rand.Rand, _, j int) float64 { return []float64{float64(r.IntN(5)), 1e4 * r.ExpFloat64()}[j%2] })
	for name, c := range map[string]struct {
		sheet
		scaled bool
	}{
		"grams and millimetres": {sheet{names: "bill,mass,depth", numbers: normals(300, 40, 5, 4000, 800, 17, 2)}, true},
		"age beside two sums":   {sheet{names: "income,savings,age", numbers: normals(300, 5e4, 2e4, 3e4, 1e4, 40, 12)}, true},
		"the same, unnamed":     {sheet{numbers: normals(300, 5e4, 2e4, 3e4, 1e4, 40, 12)}, true},
		"a wide survey":         {sheet{names: strings.Repeat("house_rooms,loan_amount,", 75), numbers: summary}, true},
		"estimated counts":      {sheet{names: strings.Repeat("Actb,Gapdh,", 75), numbers: summary}, false},
		"centimetres":           {sheet{names: "sepal,petal", numbers: normals(300, 3, 0.8, 4, 1.8)}, false},
		"areas and widths":      {sheet{names: "area,width", numbers: normals(300, 15, 3, 3, 0.4)}, true},
		"unnamed axes":          {sheet{numbers: normals(300, 9, 6, 0, 1, 2, 1, 5, 3)}, false},
		"a long map":            {sheet{names: "lat,lon", numbers: normals(300, 50, 0.01, 10, 5)}, false},
		"unnamed coordinates":   {sheet{numbers: normals(300, 50, 1, 10, 20)}, false},
		"components":            {sheet{numbers: normals(300, 0, 90, 0, 9, 0, 2, 0, 1)}, false},
		"a series":              {sheet{names: "PC1,PC2,PC3", numbers: normals(300, 80, 90, 5, 1, 0, 2)}, false},
		"pixels":                {sheet{numbers: generate(300, 64, pixel)}, false},
		"genes":                 {sheet{numbers: generate(300, 200, func(r *rand.Rand, _, j int) float64 { return r.ExpFloat64() * float64(1+j*j) })}, false},
		"groups far apart along one axis": {sheet{names: "a,b", numbers: generate(300, 2, func(r *rand.Rand, i, j int) float64 {
			return r.NormFloat64() + float64(1000*(i%3)*j)
		})}, false},
	} {
		if got := mustFit(t, c.sheet, Options{}).Recipe.Factors != nil; got != c.scaled {
			t.Errorf("%s: scaled is %v", name, got)
		}
	}
}

func TestBindMatchesColumns(t *testing.T) {
	fitted := sheet{names: "a,year,b,kind", numbers: [][]float64{{1, 2001, 5}, {2, 2002, 9}, {4, 2001, 6}}, texts: [][]string{{"x", "y", "x"}}}
	recipe := mustFit(t, fitted, Options{}).Recipe
	want := apply(t, recipe, fitted).Row(1)
	for name, s := range map[string]sheet{
		"reordered":     {names: "extra,b,a", numbers: [][]float64{{math.Inf(1), 9, 2}}},
		"features only": {numbers: [][]float64{{2, 9}}},
		"no header":     {numbers: [][]float64{{2, 1999, 9}}, texts: [][]string{{"z"}}},
	} {
		if got := apply(t, recipe, s).Data; !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", name, got, want)
		}
	}
	for want, s := range map[string]sheet{
		"lacks 1 column that the model needs: b": {names: "a,c", numbers: [][]float64{{1, 2}}},
		"has 3 columns":                          {numbers: [][]float64{{1, 2, 3}}},
		`("b") holds text`:                       {names: "a,b", numbers: column(1), texts: [][]string{{"x"}}},
	} {
		_, err := recipe.Bind(s.source().Schema)
		wantRefusal(t, err, want)
	}
}
