package view

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/num/matrix"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// built views n items. Item i is in cluster(i), which sets its first feature and its kind.
func built(t *testing.T, n int, cluster func(i int) int32) (*concordv1.View, []int32) {
	t.Helper()
	r, whole, c := rand.New(rand.NewPCG(1, 2)), &dataset.Chunk{Rows: n, Texts: make([][]string, 2)}, Clustering{}
	for i := range n {
		c.Clusters, c.Confidences = append(c.Clusters, cluster(i)), append(c.Confidences, 1-float32(i)/float32(n))
		whole.IDs = append(whole.IDs, "item"+strconv.Itoa(i))
		whole.Float64 = append(whole.Float64, float64(cluster(i))+0.5, r.Float64(), r.Float64())
		whole.Texts[0], whole.Texts[1] = append(whole.Texts[0], strconv.Itoa(r.IntN(2))), append(whole.Texts[1], strconv.Itoa(int(cluster(i))))
	}
	starts := []int{0, n / 3, n}
	c.Source = &dataset.Source{
		Schema: &dataset.Schema{Columns: []dataset.Column{{Name: "signal"}, {Name: "a"}, {Name: "b"}, {Name: "coin", Text: true}, {Name: "kind", Text: true}}},
		Starts: starts,
		Chunk: func(_ context.Context, i int) (*dataset.Chunk, error) {
			return whole.Slice(starts[i], starts[i+1]), nil
		},
	}
	fitted, err := prepare.Fit(t.Context(), c.Source, prepare.Options{Scale: prepare.None, Columns: []string{"1-3"}}, 1, 0)
	if err != nil {
		t.Fatal(err)
	}
	c.Recipe = fitted.Recipe
	c.Consensus = func(_ context.Context, items []int32) (matrix.Dense[float32], error) {
		square := matrix.New[float32](len(items), len(items))
		for i := range square.Data {
			square.Data[i] = consensusOf(items[i/len(items)], items[i%len(items)])
		}
		return square, nil
	}
	v, heat, err := Build(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return v, heat
}

// consensusOf takes no notice of the clusters, which the heat map must keep whole all the same.
func consensusOf(a, b int32) float32 { return 1 - float32((a^b)%5)/5 }

func TestASmallViewIsExact(t *testing.T) {
	cluster := func(i int) int32 { return []int32{1, 2, 1, 0, 3, 1, 2}[i%7] }
	v, heat := built(t, 70, cluster)
	kind := v.GetAnnotations()[0]
	got := fmt.Sprint(v.GetK(), v.GetUnlabelled(), v.GetClusters()[1].GetSize(), v.GetClusters()[1].GetExamples(), v.GetDoubtful().GetIds()[:4],
		v.GetProfiles()[0].GetMeans(), kind.GetAri(), kind.GetLevels(), kind.GetCounts(), len(v.GetMap().GetX()), len(heat))
	if want := "3 10 20 [item1 item6 item8] [item69 item68 item67 item65] [1.5 2.5 3.5] 1 [1 2 3] [30 0 0 0 20 0 0 0 10] 60 60"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	shown := v.GetHeatMap()
	for a, item := range heat {
		if shown.GetItems().GetIds()[a] != "item"+strconv.Itoa(int(item)) || kind.GetBar()[a] != cluster(int(item))-1 {
			t.Fatalf("place %d does not describe item %d", a, item)
		}
		for b, other := range heat {
			if got := float64(shown.GetConsensus()[a*len(heat)+b]) / 255; math.Abs(got-float64(consensusOf(item, other))) > 0.002 {
				t.Fatalf("items %d and %d have the consensus %v", item, other, got)
			}
		}
	}
	if stretches := slices.Compact(shown.GetItems().GetClusters()); len(stretches) != 3 {
		t.Errorf("the clusters lie in the stretches %v", stretches)
	}
}

func TestALargeViewIsSmallAndShowsRareClusters(t *testing.T) {
	v, _ := built(t, 120_000, func(i int) int32 {
		if i%100 == 0 {
			return int32(2 + i/100%200) // six items each
		}
		return 1
	})
	distinct := func(labels *concordv1.Labels) int {
		return len(slices.Compact(slices.Sorted(slices.Values(labels.GetClusters()))))
	}
	if size := proto.Size(v); size > 1<<20 || distinct(v.GetHeatMap().GetItems()) != mostClusters || distinct(v.GetMap().GetItems()) != 201 {
		t.Errorf("%d bytes show %d clusters in the heat map and %d on the map", size, distinct(v.GetHeatMap().GetItems()), distinct(v.GetMap().GetItems()))
	}
}
