package quality

import (
	"slices"
	"strings"
	"testing"

	"github.com/concord/concord/internal/num/score"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func threeBlobs(each int) *sample {
	return newSample(1).blob(each, 1, 0, 0).blob(each, 1, 12, 0).blob(each, 1, 0, 12)
}

func TestEveryMethodAndRuleFindsPlainBlobs(t *testing.T) {
	s := threeBlobs(60)
	for _, method := range []string{"auto", "valley", "mixture", "average", "single", "complete", "ward"} {
		for _, rule := range []string{"assign", "skip", "zero"} {
			if (method == "valley" || method == "mixture") && rule != "assign" {
				continue
			}
			result := cluster(t, s.rows, &concordv1.ClusterOptions{K: 3, Method: method, Nulls: new(int32), Resampling: &concordv1.Resampling{Unsampled: rule}})
			if ari := s.ari(result); ari < 0.98 {
				t.Errorf("%s, %s: ARI %.3f", method, rule, ari)
			}
		}
	}
}

func TestUnconnectedBlobsPairUpByDistance(t *testing.T) {
	s := newSample(2).blob(50, 0.1, 0, 0).blob(50, 0.1, 1000, 0).blob(50, 0.1, 0, 10).blob(50, 0.1, 1000, 10)
	for i := range s.truth {
		s.truth[i] %= 2
	}
	for _, method := range []string{"auto", "average", "single", "complete"} {
		if ari := s.ari(cluster(t, s.rows, &concordv1.ClusterOptions{K: 2, Method: method})); ari != 1 {
			t.Errorf("%s: ARI %.3f", method, ari)
		}
	}
}

func TestFewDistinctValues(t *testing.T) {
	s := newSample(3)
	for group := range 3 {
		s.part(667, func() []float64 { return []float64{float64(20*group + s.r.IntN(3)), float64(s.r.IntN(2))} })
	}
	for _, k := range []int32{3, 0} {
		result := cluster(t, s.rows, &concordv1.ClusterOptions{K: k})
		if ari := s.ari(result); ari != 1 {
			t.Errorf("k = %d: ARI %.3f", k, ari)
		}
		if merges := len(result.Outputs["tree"].Merges.GetHeights()); merges != len(s.rows)-1 {
			t.Errorf("the tree has %d merges for %d items", merges, len(s.rows))
		}
	}
}

func TestEvenlySpacedGroupsOfFewValues(t *testing.T) {
	s := newSample(3)
	for group := range 3 {
		s.part(667, func() []float64 { return []float64{float64(100*group + s.r.IntN(6))} })
	}
	if ari := s.ari(cluster(t, s.rows, &concordv1.ClusterOptions{})); ari != 1 {
		t.Errorf("ARI %.3f", ari)
	}
}

func TestRunsThatTellNothingApartAreFlagged(t *testing.T) {
	summary := cluster(t, threeBlobs(20).rows, &concordv1.ClusterOptions{K: 3, BaseK: &concordv1.Range{Low: 1, High: 1}}).Summary.GetCluster()
	if !strings.Contains(strings.Join(summary.GetWarnings(), " "), "arbitrary") {
		t.Errorf("no warning in %v", summary)
	}
}

func TestOneWildCellChangesNothingElse(t *testing.T) {
	s := threeBlobs(100)
	s.rows[7][1], s.truth[7] = 99999999, -1
	for _, k := range []int32{3, 0} {
		result := cluster(t, s.rows, &concordv1.ClusterOptions{K: k})
		if ari := s.ari(result); ari != 1 || result.Summary.GetCluster().GetK() != 3 {
			t.Errorf("k = %d: ARI %.3f with %d clusters", k, ari, result.Summary.GetCluster().GetK())
		}
		if flagged := result.Outputs["outliers"].Labels.GetIds(); !slices.Contains(flagged, "8") {
			t.Errorf("outliers %v, want item 8", flagged)
		}
	}
}

func TestOneRunOnHalfTheItemsLabelsThemAll(t *testing.T) {
	s := threeBlobs(2000)
	for _, rule := range []string{"assign", "skip", "zero"} {
		resampling := &concordv1.Resampling{Resample: "subsample", Fraction: new(0.5), Unsampled: rule}
		result := cluster(t, s.rows, &concordv1.ClusterOptions{K: 3, Runs: 1, Resampling: resampling})
		if slices.Contains(result.Labels.GetClusters(), 0) || s.ari(result) < 0.98 {
			t.Errorf("%s: sizes %v, ARI %.3f", rule, result.Summary.GetCluster().GetSizes(), s.ari(result))
		}
	}
}

func TestShufflingChangesNoCluster(t *testing.T) {
	s := newSample(4).blob(200, 1, 0, 0).blob(150, 1, 2.5, 0)
	s.rows = append(s.rows, s.rows[:30]...)
	order := s.r.Perm(len(s.rows))
	shuffled := make([][]float64, len(order))
	for i, from := range order {
		shuffled[i] = s.rows[from]
	}
	for _, limit := range []int32{0, 100} {
		before := cluster(t, s.rows, &concordv1.ClusterOptions{K: 4, Sample: limit}).Labels
		after := cluster(t, shuffled, &concordv1.ClusterOptions{K: 4, Sample: limit}).Labels
		back := make([]int32, len(order))
		for i, from := range order {
			if back[from] = after.GetClusters()[i]; after.GetConfidences()[i] != before.GetConfidences()[from] {
				t.Fatalf("sample %d: item %d has another confidence", limit, from+1)
			}
		}
		if score.ARI(before.GetClusters(), back, nil) != 1 || !slices.Equal(back[:30], back[350:]) {
			t.Errorf("sample %d: shuffling changed a cluster, or parted equal rows", limit)
		}
	}
}

func TestLargeDataIsSampledAndGrouped(t *testing.T) {
	s := newSample(5).ring(12000, 1, 0.1).ring(12000, 3, 0.1)
	for name, options := range map[string]*concordv1.ClusterOptions{
		"sampled": {K: 2, Runs: 30},
		"grouped": {K: 2, Runs: 60, Sample: 24000, Method: "average", BaseK: &concordv1.Range{Low: 1500, High: 2000}, Iters: 1},
		"exact":   {K: 2, Runs: 30, Exact: true},
	} {
		result := cluster(t, s.rows, options)
		if approximate := result.Summary.GetCluster().GetApproximate(); s.ari(result) != 1 || approximate == options.GetExact() {
			t.Errorf("%s: ARI %.3f, approximate %v", name, s.ari(result), approximate)
		}
	}
}

func TestEveryKOfTinyData(t *testing.T) {
	for n := 1; n <= 7; n++ {
		rows := newSample(6).blob(n, 1, 0, 0).rows
		for k := range int32(n + 1) {
			got := cluster(t, rows, &concordv1.ClusterOptions{K: k}).Summary.GetCluster().GetK()
			if got != max(k, 1) {
				t.Errorf("%d items, k = %d: %d clusters", n, k, got)
			}
		}
	}
}
