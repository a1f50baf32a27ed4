package quality

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/concord/concord/client"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func TestShapesAreFoundWithoutK(t *testing.T) {
	wide := newSample(4)
	for range 3 {
		wide.blob(30, 1, wide.around(0.35, make([]float64, 500)...)...)
	}
	slabs := newSample(5)
	for range 20 {
		slabs.slab(150, 0.6, 0.7, slabs.around(1, make([]float64, 30)...)...)
	}
	for name, s := range map[string]*sample{
		"slabs":          slabs,
		"embedded rings": newSample(6).ring(1000, 0.4, 0.04).ring(1000, 1, 0.04).embed(20, 0.03),
		"rings":          newSample(1).ring(500, 1, 0.1).ring(700, 2.5, 0.1),
		"unequal":        newSample(2).blob(2000, 1, 0, 0).blob(200, 0.5, 7, 0).blob(50, 0.4, 0, 7),
		"noise":          newSample(3).blob(400, 1, -6, 0).blob(400, 1, 6, 0).scatter(100, 2, 12),
		"wide":           wide,
	} {
		result := cluster(t, s.rows, &concordv1.ClusterOptions{})
		if summary := result.Summary.GetCluster(); summary.GetK() != s.parts || s.ari(result) < 0.98 || summary.GetPValue() >= 0.01 || len(summary.GetKCandidates()) < 2 {
			t.Errorf("%s: ARI %.3f, p %g, counts %v", name, s.ari(result), summary.GetPValue(), summary.GetKCandidates())
		}
	}
}

func TestNoiseHasNoClusters(t *testing.T) {
	for features, s := range map[int]*sample{
		2:  newSample(1).scatter(600, 2, 1),
		3:  newSample(2).blob(300, 1, 0, 0, 0),
		40: newSample(3).blob(100, 1, make([]float64, 40)...),
	} {
		if summary := cluster(t, s.rows, &concordv1.ClusterOptions{}).Summary.GetCluster(); summary.GetK() != 1 {
			t.Errorf("%d features: %v", features, summary)
		}
		asked := cluster(t, s.rows, &concordv1.ClusterOptions{K: 3}).Summary.GetCluster()
		if asked.GetK() != 3 || !strings.Contains(strings.Join(asked.GetWarnings(), " "), "no better than noise") {
			t.Errorf("%d features, k = 3: %v", features, asked)
		}
		if untested := cluster(t, s.rows, &concordv1.ClusterOptions{K: 3, Runs: 20, Nulls: new(int32)}).Summary.GetCluster(); untested.PValue != nil {
			t.Errorf("%d features: a p-value without references", features)
		}
	}
}

func TestAFewItemsArePartedOnlyByWideGaps(t *testing.T) {
	for wanted, rows := range map[int32][][]float64{
		1: {{0, 0}, {1, 0}, {0, 1}, {3, 3}, {4, 3}, {3, 4}},
		2: slices.Repeat([][]float64{{0}, {1}, {2}, {100}, {101}, {102}}, 70),
		3: {{0, 0}, {1, 0}, {50, 50}, {51, 50}, {0, 99}, {1, 99}, {0, 98}},
	} {
		summary := cluster(t, rows, &concordv1.ClusterOptions{}).Summary.GetCluster()
		if summary.GetK() != wanted || strings.Contains(summary.GetReasons()[0], "too few to tell") != (wanted == 1) {
			t.Errorf("k = %d, want %d: %q", summary.GetK(), wanted, summary.GetReasons())
		}
	}
}

// Along a line, no route leads round a chance gap.
func TestALineHasNoClusters(t *testing.T) {
	const lines = 30
	split := 0
	for seed := range uint64(lines) {
		s := newSample(seed).scatter(1500, 1, 1).embed(1+int(seed), 0.001)
		if cluster(t, s.rows, &concordv1.ClusterOptions{Runs: 50}).Summary.GetCluster().GetK() > 1 {
			split++
		}
	}
	if split > lines/10 {
		t.Errorf("%d of %d lines have clusters", split, lines)
	}
}

// K-means cuts it into layers, and a search for neighbours among pieces stays within those.
func TestALongBoxInManyFeaturesHasNoClusters(t *testing.T) {
	s := newSample(1).scatter(6000, 60, 1)
	for _, row := range s.rows {
		row[0] *= 3
	}
	if summary := cluster(t, s.rows, &concordv1.ClusterOptions{Runs: 30}).Summary.GetCluster(); summary.GetK() != 1 {
		t.Error(summary)
	}
}

func TestRunsDoubleWhileTheHalvesDisagree(t *testing.T) {
	options := &concordv1.ClusterOptions{K: 9, Nulls: new(int32)}
	if loose := cluster(t, newSample(1).scatter(300, 4, 1).rows, options).Summary.GetCluster(); loose.GetRuns() != 400 || !strings.Contains(strings.Join(loose.GetWarnings(), " "), "agreement is low") {
		t.Errorf("noise: %v", loose)
	}
	options.K = 3
	if firm := cluster(t, threeBlobs(50).rows, options).Summary.GetCluster(); firm.GetRuns() != 100 || firm.GetAgreement() != 1 {
		t.Errorf("blobs: %v", firm)
	}
}

func TestARareClusterIsKeptAndOutliersGetNone(t *testing.T) {
	s, origin := newSample(7), make([]float64, 8)
	for range 3 {
		s.blob(16500, 1, s.around(4, origin...)...)
	}
	s.blob(100, 1, s.around(6, origin...)...).scatter(500, 8, 15)
	for _, options := range []*concordv1.ClusterOptions{{K: 4}, {}, {K: 4, Method: "average"}} {
		result := cluster(t, s.rows, options)
		clusters := result.Labels.GetClusters()
		rare := clusters[3*16500:][:100]
		if result.Summary.GetCluster().GetK() != 4 || slices.Min(rare) != 4 || s.ari(result) < 0.99 {
			t.Errorf("%v: sizes %v, ARI %.3f", options, result.Summary.GetCluster().GetSizes(), s.ari(result))
		}
		if flagged := result.Summary.GetCluster().GetOutliers(); flagged < 450 || flagged > 650 {
			t.Errorf("%v: %d outliers, want about 500", options, flagged)
		}
	}
}

func TestZipfSizes(t *testing.T) {
	s := newSample(8)
	for rank := 1; rank <= 100; rank++ {
		s.blob(2000/rank, 1, s.around(8, make([]float64, 10)...)...)
	}
	for _, k := range []int32{100, 0} {
		if ari := s.ari(cluster(t, s.rows, &concordv1.ClusterOptions{K: k})); ari < 0.95 {
			t.Errorf("k = %d: ARI %.3f", k, ari)
		}
	}
}

func TestSmallClustersSurviveTheProjectionWithoutK(t *testing.T) {
	s := newSample(10)
	for rank := 1; rank <= 50; rank++ {
		s.blob(1500/rank, 1.5, s.around(1, make([]float64, 128)...)...)
	}
	if ari := s.ari(cluster(t, s.rows, &concordv1.ClusterOptions{Runs: 50})); ari < 0.95 {
		t.Errorf("ARI %.3f", ari)
	}
}

func TestTheSmallestOfManyTopicsAreToldApart(t *testing.T) {
	const topics = 200
	s := newSample(11)
	for rank := 1; rank <= topics; rank++ {
		s.topic(3400/rank, 1.2, s.direction())
	}
	if k := cluster(t, s.rows, &concordv1.ClusterOptions{}).Summary.GetCluster().GetK(); k < topics-2 || k > topics {
		t.Errorf("k is %d, want %d", k, topics)
	}
}

func TestPredict(t *testing.T) {
	s := threeBlobs(100)
	fitted := cluster(t, s.rows, &concordv1.ClusterOptions{K: 3})
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Predict{Predict: &concordv1.PredictOptions{}}}
	rows := append(slices.Clone(s.rows), []float64{12.2, 0.1}, []float64{40, 40}, []float64{math.NaN(), math.NaN()})
	got := compute(t, client.Request{Spec: spec, Data: client.Rows(rows), Model: fitted.Outputs["model"].File}).Labels
	if want := fitted.Labels.GetClusters(); !slices.Equal(got.GetClusters()[:300], want) || got.GetClusters()[300] != want[100] || got.GetClusters()[302] != 0 {
		t.Errorf("clusters %v, want %v and then %d, any, 0", got.GetClusters(), want, want[100])
	}
	if near, far := got.GetNovelties()[300], got.GetNovelties()[301]; near >= 1 || far <= 1 {
		t.Errorf("novelties %g inside a cluster and %g far from all", near, far)
	}
}

func TestATinyModelKnowsWhatIsFar(t *testing.T) {
	fitted := cluster(t, [][]float64{{1}, {2}, {3}, {8}, {9}, {10}}, &concordv1.ClusterOptions{K: 2})
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Predict{Predict: &concordv1.PredictOptions{}}}
	got := compute(t, client.Request{Spec: spec, Data: client.Rows([][]float64{{2.5}, {500}}), Model: fitted.Outputs["model"].File}).Labels.GetNovelties()
	if got[0] >= 1 || got[1] <= 1 {
		t.Errorf("novelties %v for 2.5 and 500", got)
	}
}

func TestManyCloseClustersLeaveTheLargeOnesWhole(t *testing.T) {
	s := newSample(9)
	for rank := 1; rank <= 60; rank++ {
		s.blob(600/rank, 1, s.around(1.5, make([]float64, 24)...)...)
	}
	result := cluster(t, s.rows, &concordv1.ClusterOptions{K: 60})
	if method := result.Summary.GetCluster().GetMethod(); s.ari(result) < 0.98 || method != "mixture" {
		t.Errorf("%s: ARI %.3f", method, s.ari(result))
	}
}
