package marker

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mathext"

	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/num/matrix"
)

func near(got, want float64) bool {
	return math.Abs(got-want) <= 1e-10*math.Abs(want)+1e-300 || math.IsNaN(got) && math.IsNaN(want)
}

func compareColumn(t *testing.T, items Items, values []float64) []Figures {
	t.Helper()
	rows := prepare.FeatureRows{Starts: []int{0}}
	for _, value := range values {
		if value != 0 {
			rows.Features, rows.Values = append(rows.Features, 0), append(rows.Values, value)
		}
		rows.Starts = append(rows.Starts, len(rows.Values))
	}
	figures, err := Compare(t.Context(), items, Features{Blocks: []Block{NewBlock([]prepare.FeatureRows{rows}, 0, 1)}})
	if err != nil {
		t.Fatal(err)
	}
	return figures
}

// plainAUC goes through every pair of a member and another item.
func plainAUC(items Items, values []float64, group int32) float64 {
	wins, pairs := 0.0, 0.0
	for i, a := range values {
		for j, b := range values {
			if items.Groups[i] != group || items.Groups[j] == group || math.IsNaN(a+b) {
				continue
			}
			w := items.Weights[i] * items.Weights[j]
			pairs += w
			if a > b {
				wins += w
			} else if a == b {
				wins += w / 2
			}
		}
	}
	return wins / pairs
}

func TestAUCIsThatOfAllPairs(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	draws := map[string]func() float64{
		"normal":           r.NormFloat64,
		"ties about zero":  func() float64 { return float64(r.IntN(5) - 2) },
		"nearly all zeros": func() float64 { return float64(r.IntN(20) / 19) },
		"constant":         func() float64 { return 7 },
		"far from zero":    func() float64 { return -1e12 + float64(r.IntN(1000)) },
		"gaps":             func() float64 { return []float64{math.NaN(), 0, r.Float64()}[r.IntN(3)] },
		"no value":         math.NaN,
	}
	for name, draw := range draws {
		for _, n := range []int{30, 300} {
			items, values := Items{K: 3}, make([]float64, n)
			for i := range values {
				values[i] = draw()
				items.Groups, items.Weights = append(items.Groups, int32(i%4)), append(items.Weights, 1e99*float64(i%7)/3)
			}
			for group, f := range compareColumn(t, items, values) {
				if want := plainAUC(items, values, int32(group)); !near(1+f.AUC[0], 1+want) {
					t.Errorf("%s, %d items, group %d: AUC %v, want %v", name, n, group, f.AUC[0], want)
				}
			}
		}
	}
}

func TestTheUnitOfTheWeightsIsNoEvidence(t *testing.T) {
	values, groups := []float64{1, 2, 4, 3, 5, 6}, []int32{0, 0, 0, 1, 1, 1}
	want := 3 / math.Sqrt(3*3*7.0/12) // U = 1, of an expected 4.5
	for _, w := range []float64{1e-9, 1, 1e9} {
		if z := compareColumn(t, Items{groups, 2, slices.Repeat([]float64{w}, 6)}, values)[0].Z[0]; !near(z, want) {
			t.Errorf("weight %v: z = %v, want %v", w, z, want)
		}
	}
}

func TestChiSquaredTailIsGonums(t *testing.T) {
	for _, freedom := range []int{1, 2, 3, 10, 99, 5000} {
		for x := 1e-6; x < 1e5; x *= 1.3 {
			if got, want := chiSquaredTail(x, freedom), mathext.GammaIncRegComp(float64(freedom)/2, x/2); !near(got, want) {
				t.Errorf("χ²(%d) ≥ %v: %v, want %v", freedom, x, got, want)
			}
		}
	}
}

func TestDrawKeepsSmallGroupsWhole(t *testing.T) {
	groups := slices.Concat(slices.Repeat([]int32{0, 1, -1, 0}, 1000), []int32{2, 2})
	places, standsFor := Draw(groups, 3, 102)
	drawn, total := make([]int, 3), make([]float64, 3)
	for i, place := range places {
		drawn[groups[place]]++
		total[groups[place]] += standsFor[i]
	}
	if !slices.Equal(drawn, []int{50, 50, 2}) || !slices.Equal(total, []float64{2000, 1000, 2}) {
		t.Errorf("drew %v, which stand for %v", drawn, total)
	}
}

func TestWordsNeedNoList(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	topics := []string{"Fußball Tor-Jäger", "चुनाव संसद", "l'été ПЛЯЖ"}
	fillers := strings.Fields("der die das und ein zu von mit ist auf 2024 ...")
	items, texts := Items{K: 3}, make([]string, 300)
	for i := range texts {
		texts[i] = "(" + topics[i%3] + "!)"
		for range 5 + 5*(i%3) {
			texts[i] += " " + fillers[r.IntN(len(fillers))]
		}
		items.Groups, items.Weights = append(items.Groups, int32(i%3)), append(items.Weights, 1)
	}
	if !IsFreeText(texts) || IsFreeText(slices.Repeat([]string{"B cell", "CD4 naive T", ""}, 9)) {
		t.Error("prose and categories are confused")
	}
	for group, words := range Words(items, [][]string{texts}, 8) {
		if want := slices.Sorted(strings.FieldsSeq(strings.ToLower(topics[group]))); !slices.Equal(words, want) {
			t.Errorf("group %d has %q, want %q", group, words, want)
		}
	}
	r.Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
	if words := slices.Concat(Words(items, [][]string{texts}, 8)...); len(words) > 0 {
		t.Errorf("unrelated text gave %q", words)
	}
}

func TestExemplarsAreSureDistinctAndCentral(t *testing.T) {
	points := matrix.Dense[float32]{Rows: 7, Cols: 1, Data: []float32{-5, 0, 1, 1, 3, 0.1, 0.2}}
	items := Items{make([]int32, 7), 1, []float64{1, 1, 1, 1, 1, 0, 1}}
	confidences := []float32{1, 1, 1, 1, 1, 1, 0.5}
	if got := Exemplars(items, points, confidences, 9)[0]; !slices.Equal(got, []int32{1, 2, 4, 0, 6}) {
		t.Errorf("got %v", got)
	}
}
