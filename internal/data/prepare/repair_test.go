package prepare

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/concord/concord/internal/num/matrix"
)

func TestOnlyUnrelatedColumnsOfFewValuesAreSetAside(t *testing.T) {
	type maker = func(r *rand.Rand, i int) float64
	groups := func(r *rand.Rand, i int) float64 { return r.NormFloat64() + float64(i%3*5) }
	coin := func(r *rand.Rand, _ int) float64 { return float64(r.IntN(2)) }
	middle := func(_ *rand.Rand, i int) float64 { return float64(i % 3 % 2) }
	digit := func(_ *rand.Rand, i int) float64 { return float64(i % 10) }
	for name, c := range map[string]struct {
		columns []maker
		want    string
	}{
		"a coin":                     {[]maker{groups, coin}, "a"},
		"a flag of the middle group": {[]maker{groups, middle, coin}, "a b"},
		"related codes":              {[]maker{digit, digit, func(r *rand.Rand, _ int) float64 { return float64(r.IntN(10)) }}, "a b"},
		"nothing but coins":          {[]maker{coin, coin, coin}, "a b c"},
		"a rounded measurement":      {[]maker{groups, func(r *rand.Rand, _ int) float64 { return float64(r.IntN(30)) }}, "a b"},
		"thirty postcodes":           {[]maker{groups, func(r *rand.Rand, _ int) float64 { return 1e4 + math.Pow(float64(r.IntN(30)), 3) }}, "a"},
		"related rounding":           {[]maker{groups, func(r *rand.Rand, i int) float64 { return 1 + middle(r, i)*0x1p-23 }}, "a"},
	} {
		s := sheet{names: "a,b,c", numbers: generate(600, len(c.columns), func(r *rand.Rand, i, j int) float64 { return c.columns[j](r, i) })}
		if got := strings.Join(mustFit(t, s, Options{}).Recipe.Names(), " "); got != c.want {
			t.Errorf("%s: the features are %s, want %s", name, got, c.want)
		}
		if got := mustFit(t, s, Options{Columns: strings.Split(s.names, ",")[:len(c.columns)]}).Report.Features; got != len(c.columns) {
			t.Errorf("%s: --columns gives %d features", name, got)
		}
	}
	bits := sheet{numbers: generate(500, 20, func(r *rand.Rand, _, _ int) float64 { return float64(r.IntN(20) / 19) })}
	if got := mustFit(t, bits, Options{}).Report.Features; got != 20 {
		t.Errorf("%d of 20 independent bits are features", got)
	}
}

func TestARefitWeighsTheColumnsAgain(t *testing.T) {
	table := func(flag func(r *rand.Rand, i int) int) sheet {
		return sheet{names: "size,flag", numbers: generate(200, 2, func(r *rand.Rand, i, j int) float64 {
			return []float64{r.NormFloat64() + float64(i%2*5), float64(flag(r, i))}[j]
		})}
	}
	earlier := mustFit(t, table(func(r *rand.Rand, _ int) int { return r.IntN(2) }), Options{})
	later, err := Refit(t.Context(), table(func(_ *rand.Rand, i int) int { return i % 2 }).source(), Options{}, earlier.Recipe, 0)
	if err != nil || earlier.Report.Features != 1 || later.Report.Features != 2 {
		t.Errorf("first %q, then %+v, %v", steps(earlier), later, err)
	}
}

func TestIndependenceOfAKnownTable(t *testing.T) {
	a, b := &variable{classes: []int8{0, 0, 1, 1, -1}}, &variable{classes: []int8{0, 1, 0, 1, 1}}
	g := 4 * (30*math.Log(1.5) + 10*math.Log(0.5)) / (1 + 9.0/(6*80))
	wantNear(t, "p", gTest(a, b, []float64{30, 10, 10, 30, 7}), math.Erfc(math.Sqrt(g/2)), 1e-12)
}

func TestCodesForMissing(t *testing.T) {
	for name, c := range map[string]struct {
		code, low, high float64
		missing         int
	}{
		"below incomes":     {-999, 2e4, 9e4, 10},
		"with a fraction":   {-999.9, -30, 40, 10},
		"above ratings":     {99, 1, 5, 10},
		"a high price":      {999, 100, 600, 0},
		"within the values": {-99, -200, 0, 0},
		"another number":    {-500, 1, 5, 0},
	} {
		s := sheet{numbers: generate(200, 2, func(r *rand.Rand, i, j int) float64 {
			if j == 0 && i < 10 {
				return c.code
			}
			return c.low + (c.high-c.low)*r.Float64()
		})}
		fitted := mustFit(t, s, Options{})
		s.numbers[0][0] = c.code // in double precision
		table, err := Load(t.Context(), s.source(), Options{Missing: Fill, Normalize: Auto, Doubt: true})
		if err != nil || fitted.Report.Missing != c.missing || apply(t, fitted.Recipe, s).Filled != c.missing || (table.Data[0] == c.code) != (c.missing == 0) {
			t.Errorf("%s: %d are missing, want %d (%v)", name, fitted.Report.Missing, c.missing, err)
		}
		if got := mustFit(t, s, Options{Normalize: None}).Report.Missing; got != 0 {
			t.Errorf("%s: %d are missing under --normalize none", name, got)
		}
	}
}

func TestAGapIsFilledFromItsOwnGroup(t *testing.T) {
	s := sheet{numbers: generate(300, 3, func(r *rand.Rand, i, _ int) float64 { return r.NormFloat64() + float64(i%3*50) })}
	s.numbers[0][1], s.numbers[2][0] = gap, gap
	block := apply(t, mustFit(t, s, Options{}).Recipe, s)
	if low, high := between(block.Dense, 0, 3), between(block.Dense, 2, 5); low > 10 || high > 10 {
		t.Errorf("the filled rows lie %v and %v from their groups", low, high)
	}
}

func TestTheSeamLiesInTheWidestGap(t *testing.T) {
	for want, longitudes := range map[float64][]float64{2: {179, -179, 170}, 4: {358, 2, 10}, 120: {-60, 60, 0}} {
		s := sheet{names: "lat,lon", numbers: generate(3, 2, func(_ *rand.Rand, i, j int) float64 { return float64(j) * longitudes[i] })}
		wantNear(t, "the distance", between(apply(t, mustFit(t, s, Options{}).Recipe, s).Dense, 0, 1), want, 1e-4)
	}
}

func TestNearCopiesAreNeitherCrowdsNorClusters(t *testing.T) {
	for name, c := range map[string]struct {
		groups, copies, width int
		noise                 float64
		want                  int
	}{
		"copies":            {100, 5, 20, 1e-5, 100},
		"copies in a plane": {200, 5, 2, 1e-6, 200},
		"tight clusters":    {10, 50, 20, 1e-5, 0},
		"loose groups":      {100, 5, 20, 1e-2, 0},
		"a crowded line":    {5000, 1, 1, 0, 0},
		"a crowded plane":   {20_000, 1, 2, 0, 0},
	} {
		r := rand.New(rand.NewPCG(1, 1))
		centres := generate(c.groups, c.width, func(r *rand.Rand, _, _ int) float64 { return r.NormFloat64() })
		points := matrix.New[float32](c.groups*c.copies, c.width)
		for i := range points.Data {
			points.Data[i] = float32(centres[i/c.width%c.groups][i%c.width] + c.noise*r.NormFloat64())
		}
		leaders := nearCopies(points, minCopyGroups)
		if slices.Sort(leaders); len(slices.Compact(leaders)) != c.want {
			t.Errorf("%s: not %d groups", name, c.want)
		}
	}
}
