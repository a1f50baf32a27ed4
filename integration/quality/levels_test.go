package quality

import (
	"slices"
	"testing"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/num/numbering"
	"github.com/concord/concord/internal/num/score"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// levelsOf returns the labels of each level, after checking all that is promised of them.
func levelsOf(t *testing.T, result *client.Result) map[int32][]int32 {
	t.Helper()
	summary, output := result.Summary.GetCluster(), result.Outputs["levels"].Levels
	width, byK := len(output.GetKs()), map[int32][]int32{}
	if width != len(summary.GetLevels()) || width > 5 {
		t.Fatalf("levels %v, and in the summary %v", output.GetKs(), summary.GetLevels())
	}
	var coarser []int32
	for place, level := range summary.GetLevels() {
		var labels []int32
		for row := range slices.Chunk(output.GetClusters(), width) {
			labels = append(labels, row[place])
		}
		sizes := numbering.Count(labels, 0).Sizes[1:]
		if level.GetK() != output.GetKs()[place] || !slices.EqualFunc(sizes, level.GetSizes(), func(a int, b int32) bool { return a == int(b) }) {
			t.Errorf("level %v has the sizes %v", level, sizes)
		}
		if coarser != nil && (len(score.Cross(labels, coarser, nil).Cells) != int(level.GetK()) || slices.Max(coarser) >= level.GetK()) {
			t.Errorf("k%d is not strictly nested in the level before it", level.GetK())
		}
		byK[level.GetK()], coarser = labels, labels
	}
	if k := summary.GetK(); k > 1 && !slices.Equal(byK[k], result.Labels.GetClusters()) {
		t.Errorf("the result of %d clusters is none of the levels %v", k, output.GetKs())
	}
	return byK
}

func TestLevelsShowTypesAndTheirLineages(t *testing.T) {
	s := newSample(1)
	for range 3 {
		lineage := s.around(4, make([]float64, 12)...)
		for range 3 {
			s.blob(150, 1, s.around(1.8, lineage...)...)
		}
	}
	lineages := make([]int32, len(s.truth))
	for i, class := range s.truth {
		lineages[i] = class / 3
	}
	for name, options := range map[string]*concordv1.ClusterOptions{
		"chosen":  {},
		"coarse":  {K: 3},
		"sampled": {K: 3, Sample: 500},
		"pairs":   {Runs: 20, Resampling: &concordv1.Resampling{Base: "pam"}},
	} {
		options.Levels = true
		levels := levelsOf(t, cluster(t, s.rows, options))
		for k, truth := range map[int32][]int32{3: lineages, 9: s.truth} {
			if levels[k] == nil || score.ARI(levels[k], truth, nil) < 0.95 {
				t.Errorf("%s: no level has the %d classes", name, k)
			}
		}
	}
}

func TestEveryResultIsOneOfItsLevels(t *testing.T) {
	for seed := range uint64(6) {
		s := touching(seed, 4+5*int(seed), 3)
		for _, options := range []*concordv1.ClusterOptions{{}, {K: 2 + 3*int32(seed), Sample: 60}, {K: 4, Method: "average"}, {K: 4, Method: "communities", MinSize: 2}} {
			options.Levels, options.Runs = true, 20
			result := cluster(t, s.rows, options)
			if levelsOf(t, result); options.GetK() > 0 && result.Summary.GetCluster().GetK() != options.GetK() {
				t.Errorf("%v: k = %d", options, result.Summary.GetCluster().GetK())
			}
		}
	}
}

func TestClassesThatTouchAreFoundWhateverTheSeed(t *testing.T) {
	s := touching(2, 200, 2.9)
	for seed := range uint64(3) {
		spec := clusterSpec()
		spec.Seed = seed
		result := compute(t, client.Request{Spec: spec, Data: client.Rows(s.rows)})
		if summary := result.Summary.GetCluster(); summary.GetK() != 5 || s.ari(result) < 0.75 {
			t.Errorf("seed %d: k = %d by %s, ARI %.3f", seed, summary.GetK(), summary.GetMethod(), s.ari(result))
		}
	}
}

func TestAMethodThatWasAskedForTakesOnlyKFromTheLevels(t *testing.T) {
	s := touching(3, 100, 2.4)
	for _, method := range []string{"valley", "mixture"} {
		summary := cluster(t, s.rows, &concordv1.ClusterOptions{Method: method, Runs: 20}).Summary.GetCluster()
		if summary.GetStructure() != "overlapping" || summary.GetMethod() != method || summary.GetK() != s.parts {
			t.Errorf("%s: %s, %d clusters by %s", method, summary.GetStructure(), summary.GetK(), summary.GetMethod())
		}
	}
}
