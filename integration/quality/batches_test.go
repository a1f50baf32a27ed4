package quality

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/num/score"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// inBatches has three clusters among so many features. The second batch is shifted, and lacks the first cluster.
func inBatches(features int, shift float64) *namedTable {
	s := newSample(1).blob(200, 1, 0, 0, 0).blob(200, 1, 10, 0, 0).blob(200, 1, 0, 10, 0)
	batch := func(i int) int { return min(1, i%5*(i/200)) }
	for i, row := range s.rows {
		row[2] += shift * float64(batch(i))
	}
	names := make([]string, features)
	for j := range names {
		names[j] = fmt.Sprint("x", j+1)
	}
	return named(s.embed(features, 0.3), names...).withText("batch", func(i int) any { return batch(i) })
}

func TestBatchesMakeNoClustersBeyondTheSampleEither(t *testing.T) {
	run := func(data *namedTable, preparation *concordv1.Preparation) *client.Result {
		spec := &concordv1.JobSpec{Preparation: preparation, Kind: &concordv1.JobSpec_Cluster{Cluster: &concordv1.ClusterOptions{Sample: 300, Runs: 30}}}
		return compute(t, client.Request{Spec: spec, Data: data})
	}
	if data := inBatches(120, 14); data.ari(run(data, nil)) > 0.9 {
		t.Fatal("the batches make no clusters even without the option")
	}
	for _, shift := range []float64{14, 0} {
		data := inBatches(120, shift)
		result := run(data, &concordv1.Preparation{Batch: "batch"})
		if ari := data.ari(result); ari < 0.98 {
			t.Errorf("with a shift of %g, the ARI is %.2f", shift, ari)
		}
		threads := runtime.GOMAXPROCS(1)
		alone := run(data, &concordv1.Preparation{Batch: "batch"})
		runtime.GOMAXPROCS(threads)
		if !proto.Equal(alone.Labels, result.Labels) {
			t.Error("one thread gives other labels")
		}
	}
}

func TestTablesThatEachPartTwoPairsGiveFourGroups(t *testing.T) {
	narrow := newSample(1).blob(100, 1e3, 0, 0).blob(100, 1e3, 9e3, 0)
	wide := newSample(2).blob(50, 1e-3, 0).blob(50, 1e-3, 0.012).blob(50, 1e-3, 0).blob(50, 1e-3, 0.012).embed(300, 5e-4)
	others := map[string]client.Table{"with:wide": client.Rows(wide.rows)}
	result := compute(t, client.Request{Spec: clusterSpec(), Data: client.Rows(narrow.rows), Others: others})
	clusters := result.Labels.GetClusters()
	if ari := score.ARI(wide.truth, clusters, nil); ari < 0.98 {
		t.Fatalf("the ARI is %.2f", ari)
	}
	splits := result.Summary.GetCluster().GetTables().GetSplits()
	if len(splits) != 3 {
		t.Fatalf("four clusters have %d splits", len(splits))
	}
	for _, split := range splits[1:] {
		left, right := slices.Index(clusters, split.GetLeft()[0]), slices.Index(clusters, split.GetRight()[0])
		want := []string{"data"}
		if narrow.truth[left] == narrow.truth[right] {
			want = []string{"wide"}
		}
		if !slices.Equal(split.GetSupportedBy(), want) {
			t.Errorf("%v should be supported by %v", split, want)
		}
	}
}
