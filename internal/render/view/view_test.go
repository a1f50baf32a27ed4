package view

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/method/layout"
	"github.com/concord/concord/internal/num/matrix"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// clustering has n items. Item i is in cluster(i), which sets its first feature and its kind.
func clustering(t *testing.T, n int, cluster func(i int) int32) Clustering {
	t.Helper()
	r, whole, c := rand.New(rand.NewPCG(1, 2)), &dataset.Chunk{Rows: n, Texts: make([][]string, 2)}, Clustering{}
	for i := range n {
		c.Clusters, c.Confidences = append(c.Clusters, cluster(i)), append(c.Confidences, 1-float32(i)/float32(n))
		c.Points = append(c.Points, layout.Point{X: float32(i)})
		whole.IDs = append(whole.IDs, "item"+strconv.Itoa(i))
		whole.Float64 = append(whole.Float64, float64(cluster(i))+0.5, float64(i), r.Float64())
		whole.Texts[0], whole.Texts[1] = append(whole.Texts[0], strconv.Itoa(r.IntN(2))), append(whole.Texts[1], strconv.Itoa(int(cluster(i))))
	}
	starts := []int{0, n / 3, n}
	c.Source = &dataset.Source{
		Schema: &dataset.Schema{Columns: []dataset.Column{{Name: "signal"}, {Name: "row"}, {Name: "b"}, {Name: "coin", Text: true}, {Name: "kind", Text: true}}},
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
	// The runs take no notice of the clusters, which the heat map must keep whole all the same.
	c.Runs = layout.Runs{Clusters: []int{2, 3}, Label: func(_ context.Context, items, _ []int32) (matrix.Dense[uint16], error) {
		labels := matrix.New[uint16](len(items), 2)
		for i, item := range items {
			copy(labels.Row(i), []uint16{uint16(item % 2), uint16(item % 3)})
		}
		return labels, nil
	}}
	return c
}

func built(t *testing.T, c Clustering) *concordv1.View {
	t.Helper()
	v, err := Build(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func expect(t *testing.T, want string, got ...any) {
	t.Helper()
	if text := strings.TrimSpace(fmt.Sprintln(got...)); text != want {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func profileNamed(v *concordv1.View, name string) *concordv1.FeatureProfile {
	return v.GetProfiles()[slices.IndexFunc(v.GetProfiles(), func(p *concordv1.FeatureProfile) bool { return p.GetName() == name })]
}

func TestASmallViewIsExact(t *testing.T) {
	cluster := func(i int) int32 { return []int32{1, 2, 1, 0, 10, 1, 2}[i%7] } // with a gap, and items in no cluster
	v := built(t, clustering(t, 70, cluster))
	kind, heat := v.GetAnnotations()[0], v.GetHeatMap()
	expect(t, "3 10 20 10 [item1 item6 item8]", v.GetK(), v.GetUnlabelled(), v.GetClusters()[1].GetSize(), v.GetClusters()[2].GetNumber(), v.GetClusters()[1].GetExamples())
	expect(t, "[item69 item68 item67 item65] [1.5 2.5 10.5]", v.GetDoubtful().GetIds()[:4], profileNamed(v, "signal").GetMeans())
	expect(t, "1 [0 1 2 10] [0 30 0 0 0 0 20 0 0 0 0 10] [1 2 1 0 3]", kind.GetAri(), kind.GetLevels(), kind.GetCounts(), kind.GetValues()[:5])
	expect(t, "70 item69 69 60", len(v.GetMap().GetX()), v.GetMap().GetItems().GetIds()[69], v.GetMap().GetX()[69], len(heat.GetPlaces()))
	for a, item := range heat.GetPlaces() {
		if heat.GetItems().GetIds()[a] != "item"+strconv.Itoa(int(item)) || kind.GetLevels()[kind.GetBar()[a]] != fmt.Sprint(cluster(int(item))) {
			t.Fatalf("place %d does not describe item %d", a, item)
		}
		for b, other := range heat.GetPlaces() {
			apart := min(1, (item-other+600)%2) + min(1, (item-other+600)%3)
			if got := heat.GetConsensus()[a*60+b]; got != []byte{255, 128, 0}[apart] {
				t.Fatalf("items %d and %d have the consensus %v", item, other, got)
			}
		}
	}
	if stretches := slices.Compact(heat.GetItems().GetClusters()); len(stretches) != 3 {
		t.Errorf("the clusters lie in the stretches %v", stretches)
	}
}

func TestSharesAndMeansFollowTheWeights(t *testing.T) {
	c := clustering(t, 4, func(i int) int32 { return int32(1 + i/2) })
	c.Weights = []float64{3, 1, 6, 6}
	v := built(t, c)
	expect(t, "0.25 0.75 [0.25 2.5]", v.GetClusters()[0].GetShare(), v.GetClusters()[1].GetShare(), profileNamed(v, "row").GetMeans())
}

func TestLevelsNest(t *testing.T) {
	c := clustering(t, 6, func(i int) int32 { return []int32{1, 1, 1, 2, 2, 3}[i] })
	c.Others = []Level{{Clusters: []int32{1, 1, 1, 2, 2, 2}}, {Clusters: []int32{1, 1, 3, 2, 2, 4}}}
	v := built(t, c)
	fine := v.GetLevels()[1]
	expect(t, "[3 0 0 0 2 1] [2 0 1 0 0 2 0 0 0 0 0 1]", v.GetOverlaps(), fine.GetOverlaps())
	expect(t, "[0.5 3.5 2 5] [1 1 3 2 2 4] 3", profileNamed(fine, "row").GetMeans(), fine.GetMap().GetItems().GetClusters(), len(v.GetTracks()))
}

func TestALargeViewIsSmallAndShowsRareClusters(t *testing.T) {
	v := built(t, clustering(t, 120_000, func(i int) int32 {
		if i%100 == 0 {
			return int32(2 + i/100%200) // six items each
		}
		return 1
	}))
	distinct := func(labels *concordv1.Labels) int { return len(union(labels.GetClusters())) }
	if size := proto.Size(v); size > 2<<20 || distinct(v.GetHeatMap().GetItems()) != maxClusters || distinct(v.GetMap().GetItems()) != 201 {
		t.Errorf("%d bytes show %d clusters in the heat map and %d on the map", size, distinct(v.GetHeatMap().GetItems()), distinct(v.GetMap().GetItems()))
	}
}

func TestValuesSortAsPeopleCount(t *testing.T) {
	values := strings.Fields("T10 10 t3 2 -1 T2 1.5 b")
	slices.SortFunc(values, compareNaturally)
	expect(t, "[-1 1.5 2 10 b T2 t3 T10]", values)
}
