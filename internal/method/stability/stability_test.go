package stability

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/concord/concord/internal/method/base"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/resample"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/testenv/must"
)

func gaussian(r *rand.Rand, n, features int) matrix.Dense[float64] {
	x := matrix.New[float64](n, features)
	for i := range x.Data {
		x.Data[i] = r.NormFloat64() / float64(1+i%features)
	}
	return x
}

// itemsOf suits every base.
func itemsOf(x matrix.Dense[float64], name string) base.Items {
	ones := slices.Repeat([]float64{1}, x.Rows)
	if name == base.KMeans {
		return base.Items{Space: base.Space{Points: matrix.Convert[float32](x)}, Weights: ones, Copies: ones}
	}
	return base.Items{Space: base.Space{Observations: x}, Weights: ones, Copies: ones}
}

func studyOf(name string, ks ...int) Study {
	algorithm := base.Algorithm{Name: name, Linkage: hierarchy.Average, Steps: 20}
	return Study{Algorithm: algorithm, Ks: ks, Scheme: resample.Subsample, Fraction: 0.8, FeatureFraction: 1, Pairwise: true}
}

func TestAreasAreExact(t *testing.T) {
	ones := []float64{1, 1, 1, 1}
	var areas []float64
	for k, labels := range [][]uint16{{0, 0, 1, 1}, {0, 0, 1, 2}} {
		d := must.Get(MeasurePairs(t.Context(), Study{}.Ensemble(k+2, ones, labels, labels, labels), ones, func(int, []float64) {}))
		if areas = append(areas, d.Area); d.PAC() != 0 {
			t.Errorf("PAC %g", d.PAC())
		}
	}
	for i, want := range []float64{2.0 / 3, 5.0 / 6, 2.0 / 3, 0.25} {
		if got := append(areas, Deltas(areas)...); math.Abs(got[i]-want) > 1e-15 {
			t.Fatalf("areas and deltas %v", got)
		}
	}
}

// plainConsensus returns the runs that put two items together, and those that count.
func plainConsensus(e *consensus.Ensemble, i, j int) (together, runs int) {
	if i == j {
		return 1, 1
	}
	for run, label := range e.Labels.Row(i) {
		both := label != consensus.Missing && e.Labels.Row(j)[run] != consensus.Missing
		if both || !e.Pairwise {
			runs++
		}
		if both && label == e.Labels.Row(j)[run] {
			together++
		}
	}
	return together, runs
}

func TestAnalysisMatchesTheDefinitions(t *testing.T) {
	for trial := range 9 {
		r := rand.New(rand.NewPCG(uint64(trial), 1))
		n, k, name := 10+r.IntN(150), 2+r.IntN(4), []string{base.KMeans, base.Hclust, base.PAM}[trial/3]
		items, study := itemsOf(gaussian(r, n, 4), name), studyOf(name, k)
		study.Assign, study.Pairwise, study.FeatureFraction = trial%3 == 0, trial%3 == 1, 0.75
		var rows []int
		for i := range n {
			items.Copies[i] = float64(1 + r.IntN(4)/3)
			rows = append(rows, slices.Repeat([]int{i}, int(items.Copies[i]))...)
		}
		e := study.Ensemble(k, items.Weights, must.Get(study.Run(t.Context(), items, 0, 3+r.IntN(20)))[0])
		a := must.Get(study.Analyse(t.Context(), e, items, k))

		var pairs, ambiguous, never, total float64
		within, among := make([]float64, k), make([]float64, k)
		for row, i := range rows {
			sums, sizes := make([]float64, k), make([]float64, k)
			for other, j := range rows {
				if other == row {
					continue
				}
				together, runs := plainConsensus(e, i, j)
				share := float64(together) / float64(max(runs, 1))
				pairs, total, never = pairs+1, total+share, never+float64(1-min(runs, 1))
				if 10*together > runs && 10*together <= 9*runs {
					ambiguous++
				}
				sums[a.Labels[j]] += share
				sizes[a.Labels[j]]++
				if i != j {
					near(t, "consensus", float64(a.Consensus.At(i, j)), share)
				}
			}
			for c := range k {
				near(t, "item consensus", float64(a.ItemConsensus.Row(i)[c]), sums[c]/max(sizes[c], 1))
			}
			within[a.Labels[i]] += sums[a.Labels[i]]
			among[a.Labels[i]] += sizes[a.Labels[i]]
		}
		near(t, "PAC", a.PAC(), ambiguous/pairs)
		near(t, "area", a.Area, 1-total/pairs)
		near(t, "pairs never together", a.Never, never/2)
		for c := range k {
			near(t, "cluster consensus", a.ClusterConsensus[c], within[c]/max(among[c], 1))
		}
	}
}

func near(t *testing.T, what string, got, want float64) {
	if !(math.Abs(got-want) <= 1e-5) {
		t.Helper()
		t.Fatalf("%s is %g, want %g", what, got, want)
	}
}

func TestASampleOfTheItemsGivesMuchTheSame(t *testing.T) {
	x := gaussian(rand.New(rand.NewPCG(1, 2)), 600, 3)
	for i := range x.Data {
		x.Data[i] += float64(i / 3 % 3 * 14)
	}
	items := itemsOf(x, base.KMeans)
	items.Weights[7] = 100 // as are its copies
	for trial := range 4 {
		study := studyOf(base.KMeans, 3)
		study.Pairwise, study.FeatureFraction = trial%2 == 0, []float64{1, 0.7}[trial/2]
		var analyses [2]*Analysis
		for i, most := range []int{0, 200} {
			study.MaxItems = most
			fitted, places := study.Fitted(items)
			if most > 0 && (len(places) != most || !slices.Contains(places, 7)) {
				t.Fatalf("%d items are fitted, or not the heavy one", len(places))
			}
			e := study.Ensemble(3, fitted.Weights, must.Get(study.Run(t.Context(), fitted, 0, 30))[0])
			analyses[i] = must.Get(study.Analyse(t.Context(), e, items, 3))
			if labels := must.Get(study.LabelsOf(t.Context(), e, items, []int32{0, 1, 3}, matrix.Count(e.Runs()))); most > 0 && (!slices.Equal(labels.Row(0), labels.Row(2)) || slices.Equal(labels.Row(0), labels.Row(1))) {
				t.Errorf("trial %d: the runs label items 0, 1 and 3 as %v", trial, labels.Data)
			}
		}
		whole, part := analyses[0], analyses[1]
		if math.Abs(whole.Area-part.Area) > 0.03 || math.Abs(matrix.Sum(whole.ClusterConsensus)-matrix.Sum(part.ClusterConsensus)) > 0.1 || part.Tree != nil {
			t.Errorf("trial %d: areas %g and %g, consensus %v and %v", trial, whole.Area, part.Area, whole.ClusterConsensus, part.ClusterConsensus)
		}
		if first := part.Labels[:3]; !slices.Equal(part.Labels, slices.Repeat(first, 200)) || first[0] == first[1] {
			t.Errorf("trial %d: labels %v", trial, part.Labels)
		}
	}
}

func TestAReferenceKeepsMeanAndCovariance(t *testing.T) {
	x := gaussian(rand.New(rand.NewPCG(5, 6)), 41, 3)
	for i := range 20 {
		x.Row(i)[0] += 50
	}
	y := Reference(base.Space{Observations: x}, rand.New(rand.NewPCG(1, 1))).Observations
	moments := func(x matrix.Dense[float64], a, b int) (sum, products float64) {
		for i := range x.Rows {
			sum, products = sum+x.Row(i)[a], products+x.Row(i)[a]*x.Row(i)[b]
		}
		return sum, products
	}
	for cell := range 9 {
		sum, products := moments(x, cell/3, cell%3)
		mixedSum, mixedProducts := moments(y, cell/3, cell%3)
		near(t, "a sum", mixedSum, sum)
		near(t, "a sum of products", mixedProducts, products)
	}
	between := slices.DeleteFunc(y.SelectColumns([]int32{0}).Data, func(v float64) bool { return v < 10 || v > 40 })
	if len(between) < 10 {
		t.Errorf("only %d items lie in the gap between the clusters", len(between))
	}
}

func TestDistancesMixAsTheirCoordinatesWould(t *testing.T) {
	x := gaussian(rand.New(rand.NewPCG(5, 6)), 30, 4)
	got := rotatedDistances(must.Get(distance.Condensed(t.Context(), x, distance.Metric{})), rand.New(rand.NewPCG(1, 1)))
	rotate(x, rand.New(rand.NewPCG(rand.New(rand.NewPCG(1, 1)).Uint64(), 0)))
	for i, want := range must.Get(distance.Condensed(t.Context(), x, distance.Metric{})).Cells {
		near(t, "a distance", got.Cells[i], want)
	}
}

func TestAReferenceKeepsCategoriesAndGaps(t *testing.T) {
	x := gaussian(rand.New(rand.NewPCG(5, 6)), 30, 2)
	for i := range x.Rows {
		x.Row(i)[1] = float64(i % 3)
	}
	x.Data[0] = math.NaN()
	y := Reference(base.Space{Observations: x, Metric: distance.Metric{Name: "gower", Categorical: []bool{false, true}}}, rand.New(rand.NewPCG(1, 1))).Observations
	was, is := x.SelectColumns([]int32{1}).Data, y.SelectColumns([]int32{1}).Data
	if slices.Equal(was, is) || !slices.Equal(slices.Sorted(slices.Values(was)), slices.Sorted(slices.Values(is))) {
		t.Errorf("the categories became %v", is)
	}
	if !math.IsNaN(y.Data[0]) || slices.ContainsFunc(y.Data[1:], math.IsNaN) {
		t.Errorf("the gap moved: %v", y.Data)
	}
}

func judge(t *testing.T, study Study, items base.Items) Verdict {
	trials := make([]Trial, 26)
	for i := range trials {
		trials[i] = must.Get(study.Trial(t.Context(), items, 15, i))
	}
	return Judge(trials, study.Ks, int(matrix.Sum(items.Copies)))
}

func (v Verdict) significant() bool { return slices.Min(v.PValues) <= Level }

func TestGaussiansHaveNoClustersAndTwoOfThemHave(t *testing.T) {
	alarms := 0
	for trial := range 40 {
		study := studyOf([]string{base.KMeans, base.Hclust, base.PAM}[trial%3], 2, 3)
		study.Seed = uint64(trial)
		x := gaussian(rand.New(rand.NewPCG(uint64(trial), 3)), 24, 1+trial%7)
		if judge(t, study, itemsOf(x, study.Name)).significant() {
			alarms++
		}
		if trial >= 6 {
			continue
		}
		for i := range 12 {
			x.Row(i)[0] += 12
		}
		if v := judge(t, study, itemsOf(x, study.Name)); v.Best != 0 || v.PValues[0] > Level {
			t.Errorf("trial %d: two groups give %+v", trial, v)
		}
	}
	if alarms > 2 {
		t.Errorf("%d of 40 Gaussians have clusters", alarms)
	}
}

func TestRoundingMakesNoClusters(t *testing.T) {
	for _, name := range []string{base.KMeans, base.Hclust} {
		x := gaussian(rand.New(rand.NewPCG(2, 3)), 150, 1)
		for i, v := range x.Data {
			x.Data[i] = 0.1 * math.Round(1.2*v)
		}
		if v := judge(t, studyOf(name, 2, 3, 4, 5, 6), itemsOf(x, name)); v.significant() {
			t.Errorf("%s: %+v", name, v)
		}
	}
}

func TestReplicasAreNoEvidence(t *testing.T) {
	for _, groups := range []int{1, 3} {
		x := gaussian(rand.New(rand.NewPCG(uint64(groups), 4)), 30, 3)
		for i := range x.Rows {
			x.Row(i)[i%groups] += 12
		}
		items := itemsOf(x, base.KMeans)
		for i := range items.Copies {
			items.Copies[i] = float64(20 + i%7) // and so its weight
		}
		if v := judge(t, studyOf(base.KMeans, 2, 3, 5), items); v.significant() != (groups > 1) || groups == 3 && v.Best != 1 {
			t.Errorf("%d groups: %+v", groups, v)
		}
	}
}

func TestPValuesHoldTheirLevel(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	const draws = 20_000
	for name, draw := range map[string]func() float64{"normal": r.NormFloat64, "exponential": r.ExpFloat64} {
		alarms, floored, references := 0, 0, make([]float64, 25)
		for range draws {
			for i := range references {
				references[i] = draw()
			}
			slices.Sort(references)
			p := pValue(draw(), references)
			if p <= Level {
				alarms++
			}
			if p <= minP {
				floored++
			}
		}
		if rate := float64(floored) / draws; rate > 1.5*minP {
			t.Errorf("%s leads: %g reach the least p-value", name, rate)
		}
		if rate := float64(alarms) / draws; rate > 1.3*Level || rate < Level/10 {
			t.Errorf("%s leads: %g are significant", name, rate)
		}
	}
}

func TestWithoutReferencesTheHighestOfTheClearestWins(t *testing.T) {
	if v := JudgeAlone([]float64{0, 0.5, 0, 0.1}); v.Best != 2 || !slices.Equal(v.Rivals, []int{0}) {
		t.Errorf("%+v", v)
	}
}

func TestAmongCopiesTheSteepestFallWins(t *testing.T) {
	for name, c := range map[string]struct {
		ambiguities, spreads []float64
		want                 int
	}{
		"lumps within three groups": {[]float64{0.5, 0, 0.2, 0}, []float64{0.4, 0.002, 0.001, 0.0005}, 1},
		"five values":               {[]float64{0, 0, 0, 0}, []float64{0.25, 0.1, 0.05, 0}, 3},
		"much spread is left":       {[]float64{0, 0, 0, 0}, []float64{0.3, 0.25, 0.2, 0.1}, 3},
		"the lower is not stable":   {[]float64{0.5, 0.3, 0.2, 0}, []float64{0.4, 0.002, 0.001, 0.0005}, 3},
	} {
		if v := JudgeAlone(c.ambiguities).AmongCopies([]int{2, 3, 4, 5}, c.ambiguities, c.spreads); v.Best != c.want {
			t.Errorf("%s: place %d wins, want %d", name, v.Best, c.want)
		}
	}
}
