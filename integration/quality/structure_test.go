package quality

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/concord/concord/client"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

var draws = flag.Int("draws", 1, "one-peaked sets of each kind and shape; docs/accuracy.md reports on 15")

// onePeaked makes the cells of a row from Gaussian scores, which may be correlated.
var onePeaked = map[string]func(r *rand.Rand, z []float64){
	"Gaussian":  func(*rand.Rand, []float64) {},
	"box":       eachCell(func(z float64) float64 { return distuv.UnitNormal.CDF(z) }),
	"skewed":    eachCell(math.Exp),
	"t columns": eachCell(func(z float64) float64 { return distuv.StudentsT{Sigma: 1, Nu: 3}.Quantile(distuv.UnitNormal.CDF(z)) }),
	"t rows": func(r *rand.Rand, z []float64) {
		scale := math.Sqrt(3 / distuv.ChiSquared{K: 3, Src: r}.Rand())
		eachCell(func(z float64) float64 { return scale * z })(r, z)
	},
	"counts":  eachCell(func(z float64) float64 { return math.Floor(2 * math.Exp(0.6*z)) }),
	"ratings": eachCell(func(z float64) float64 { return min(5, max(1, math.Round(3.4+z))) }),
	"bits":    eachCell(func(z float64) float64 { return max(0, math.Copysign(1, z-1)) }),
}

func eachCell(f func(float64) float64) func(*rand.Rand, []float64) {
	return func(_ *rand.Rand, row []float64) {
		for j, z := range row {
			row[j] = f(z)
		}
	}
}

func byDefault(t *testing.T, spec *concordv1.JobSpec, rows [][]float64) *concordv1.Summary {
	t.Helper()
	return compute(t, client.Request{Spec: spec, Data: client.Rows(rows)}).Summary
}

func clusterSpec() *concordv1.JobSpec {
	return &concordv1.JobSpec{Kind: &concordv1.JobSpec_Cluster{Cluster: &concordv1.ClusterOptions{}}}
}

func stabilitySpec(o *concordv1.StabilityOptions) *concordv1.JobSpec {
	return &concordv1.JobSpec{Kind: &concordv1.JobSpec_Stability{Stability: o}}
}

func TestOnePeakedDataHasNoClusters(t *testing.T) {
	var pValues []float64
	for kind, transform := range onePeaked {
		split := 0
		for i, shape := range [][2]int{{40, 3}, {60, 500}, {100, 12}, {200, 2}, {300, 40}, {400, 200}, {500, 6}, {1500, 4}} {
			for draw := range *draws {
				s := newSample(uint64(1000*draw + 10*i + len(kind)))
				loading := 0.0
				if (i+draw)%2 == 1 && kind != "box" { // a common factor would give a box a peak in two of its corners
					loading = 0.6
				}
				s.part(shape[0], func() []float64 {
					row := s.around(math.Sqrt(1-loading*loading), slices.Repeat([]float64{loading * s.r.NormFloat64()}, shape[1])...)
					transform(s.r, row)
					return row
				})
				summary := byDefault(t, clusterSpec(), s.rows).GetCluster()
				if pValues = append(pValues, summary.GetPValue()); summary.GetK() > 1 {
					split++
					t.Logf("%s, %v, loading %g: k = %d, %s, p = %.2g, after %q", kind, shape, loading, summary.GetK(), summary.GetStructure(), summary.GetPValue(), summary.GetPreparation().GetSteps())
				}
			}
		}
		t.Logf("%s: %d of %d have clusters", kind, split, 8**draws)
	}
	under := func(level float64) int {
		return len(slices.DeleteFunc(slices.Clone(pValues), func(p float64) bool { return p > level }))
	}
	t.Logf("of %d p-values, %d are at most 0.1, %d at most 0.01 and %d at most 0.001", len(pValues), under(0.1), under(0.01), under(0.001))
	if 100*under(0.01) > 3*len(pValues) {
		t.Errorf("%d of %d one-peaked sets have clusters", under(0.01), len(pValues))
	}
}

func TestACommonFactorOfManyFeaturesIsSeldomSplit(t *testing.T) {
	const sets = 20
	split := 0
	for seed := range uint64(sets) {
		s := newSample(seed)
		s.part(60, func() []float64 { return s.around(0.8, slices.Repeat([]float64{0.6 * s.r.NormFloat64()}, 500)...) })
		if byDefault(t, clusterSpec(), s.rows).GetCluster().GetK() > 1 {
			split++
		}
	}
	if split > sets/10 {
		t.Errorf("%d of %d sets have clusters", split, sets)
	}
}

func TestStepsBetweenValuesAreNoValleys(t *testing.T) {
	bits, customers := newSample(1), newSample(2)
	bits.part(500, func() []float64 {
		row := make([]float64, 20)
		for j := range row {
			row[j] = math.Floor(bits.r.Float64() + 0.05)
		}
		return row
	})
	customers.part(1500, func() []float64 {
		frequency := 1 + distuv.Poisson{Lambda: 2, Src: customers.r}.Rand()
		return []float64{90 * customers.r.ExpFloat64(), frequency, frequency * math.Exp(3.5+0.5*customers.r.NormFloat64())}
	})
	for name, table := range map[string]*namedTable{"bits": named(bits, series("bit", 20)...), "customers": named(customers, "recency", "frequency", "spend")} {
		if summary := table.clusterByDefault(t).Summary.GetCluster(); summary.GetK() != 1 || summary.GetStructure() != "none" {
			t.Errorf("%s: k = %d, %s", name, summary.GetK(), summary.GetStructure())
		}
	}
}

// touching returns five classes in 20 features, between which the density does not fall.
func touching(seed uint64, each int, offset float64) *sample {
	s := newSample(seed)
	for class := range 5 {
		centre := make([]float64, 20)
		centre[class] = offset
		s.blob(each, 1, centre...)
	}
	return s
}

func TestBothCommandsGiveTheSameGrade(t *testing.T) {
	for want, s := range map[string]*sample{
		"separated":   threeBlobs(60),
		"overlapping": touching(1, 100, 2.6),
		"none":        newSample(1).blob(300, 1, 0, 0, 0, 0, 0, 0),
	} {
		clustered := byDefault(t, clusterSpec(), s.rows).GetCluster()
		if clustered.GetStructure() != want || clustered.GetK() != s.parts {
			t.Errorf("cluster: k = %d, %s; want %d, %s", clustered.GetK(), clustered.GetStructure(), s.parts, want)
		}
		for _, base := range []string{"kmeans", "pam"} {
			options := &concordv1.StabilityOptions{Runs: 20, Nulls: new(int32(5)), Resampling: &concordv1.Resampling{Base: base}}
			if stable := byDefault(t, stabilitySpec(options), s.rows).GetStability(); stable.GetStructure() != want || (stable.GetK() == 1) != (want == "none") {
				t.Errorf("stability on %s: k = %d, %s; want %s", base, stable.GetK(), stable.GetStructure(), want)
			}
		}
	}
}

func TestAHeavyClusterIsNotHalved(t *testing.T) {
	for seed := range uint64(3) {
		s := newSample(seed).blob(300, 1, 0, 0).blob(300, 1, 9, 0)
		table := named(s, "x", "y").with("weight", func(i int) float64 { return float64(1 + 99*(i/300)) })
		spec := clusterSpec()
		spec.Preparation = &concordv1.Preparation{Weights: "weight"}
		if result := compute(t, client.Request{Spec: spec, Data: table}); s.ari(result) < 0.99 {
			t.Errorf("seed %d: sizes %v", seed, result.Summary.GetCluster().GetSizes())
		}
	}
}

func TestWeightsOfRoundedRowsAreNoValleys(t *testing.T) {
	s := newSample(1).blob(100, 1, 0, 0, 0).blob(100, 1, 9, 0, 0)
	for _, row := range s.rows {
		eachCell(func(x float64) float64 { return math.Round(10*x) / 10 })(nil, row)
	}
	spec := clusterSpec()
	spec.Preparation = &concordv1.Preparation{Weights: "weight"}
	table := named(s, "x", "y", "z").with("weight", func(i int) float64 { return float64(1 + i%10) })
	if result := compute(t, client.Request{Spec: spec, Data: table}); s.ari(result) < 0.99 {
		t.Errorf("sizes %v", result.Summary.GetCluster().GetSizes())
	}
}

func TestAChosenKKeepsTheSizeFloor(t *testing.T) {
	s := threeBlobs(60).blob(25, 1, 14, 14)
	for floor, want := range map[int32]int32{10: 4, 40: 3, 110: 1} {
		summary := cluster(t, s.rows, &concordv1.ClusterOptions{MinSize: floor}).Summary.GetCluster()
		if summary.GetK() != want || slices.Min(summary.GetSizes()) < floor {
			t.Errorf("floor %d: sizes %v", floor, summary.GetSizes())
		}
	}
}
