package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func TestVerdictFollowsTheTest(t *testing.T) {
	for _, c := range []struct {
		k                         int32
		p                         *float64
		structure, headline, says string
	}{
		{3, new(0.002), "separated", "3 clusters among 1,234,000 items", "Separated"},
		{3, new(0.002), "overlapping", "3 clusters among 1,234,000 items", "Overlapping"},
		{3, new(0.4), "none", "3 clusters among 1,234,000 items, but they may be noise", "No structure"},
		{1, new(0.4), "none", "No clusters among 1,234,000 items", "No structure"},
		{3, nil, "", "3 clusters among 1,234,000 items", ""},
	} {
		got := New(Job{Summary: &concordv1.StabilitySummary{PValue: c.p, Structure: c.structure}, View: &concordv1.View{K: c.k, Items: 1234000}}).Verdict()
		found := ""
		for _, grade := range got.Grades {
			if grade.Found {
				found += grade.Name
			}
		}
		if got.Headline != c.headline || found != c.says || strings.Contains(got.Test, "level of 0.01") != (c.p != nil) {
			t.Errorf("got %+v, want %q and %q", got, c.headline, c.says)
		}
	}
}

func TestAWildValueDoesNotFlattenTheMap(t *testing.T) {
	if axis := axisOver("", []float64{3, 1, 99999999, 2, 5, math.NaN(), 4, 6, 0}); axis.Low > 0 || axis.High < 6 || axis.High > 7 {
		t.Errorf("got %+v", axis)
	}
}

func TestClustersKeepTheirColoursFromLevelToLevel(t *testing.T) {
	clustering := func(k int, overlaps ...int32) *concordv1.View {
		v := &concordv1.View{K: int32(k), Overlaps: overlaps}
		for i := range int32(k) {
			v.Clusters = append(v.Clusters, &concordv1.ClusterView{Number: i + 1})
		}
		return v
	}
	// Cluster 2 of the result is the largest part of the coarse 1. The result's 1 splits into the fine 2 and 4.
	v := clustering(3, 0, 40, 30, 50, 0, 0)
	v.Levels = []*concordv1.View{clustering(2), clustering(4, 0, 35, 0, 15, 40, 0, 0, 0, 0, 0, 30, 0)}
	got := each(New(Job{View: v}).Levels, func(l *level) []int {
		return each(l.Rows, func(row clusterRow) int { return l.colourIndex(row.GetNumber()) })
	})
	if want := "[[1 0] [0 1 2] [1 0 2 3]]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheChartOfKSaysWhetherTheResultIsOnIt(t *testing.T) {
	for k, says := range map[int32]string{3: "is orange", 7: "7, is not among them"} {
		s := &concordv1.ClusterSummary{K: k, KCandidates: []*concordv1.CountCandidate{{K: 3, Score: 0.5}, {K: 2, Score: 0.4}}}
		if caption := support(s).Caption; !strings.Contains(caption, says) {
			t.Errorf("for k = %d it says %q", k, caption)
		}
	}
}

// A finished job keeps its view, so a store may hold one that has only these fields.
func TestAViewOfTheFirstReleaseStillGivesAPage(t *testing.T) {
	items := &concordv1.Labels{Clusters: []int32{1, 2}, Confidences: []float32{1, 0.5}}
	v := &concordv1.View{
		Items: 2, K: 2, Clusters: []*concordv1.ClusterView{{Size: 1, Examples: []string{"a"}}, {Size: 1, Examples: []string{"b"}}},
		ConfidenceCounts: slices.Repeat([]int32{1}, 20), Tracks: []*concordv1.Track{{K: 2, Clusters: items.GetClusters()}},
		HeatMap: &concordv1.HeatMap{
			Items: &concordv1.Labels{Ids: []string{"a", "b"}, Clusters: items.GetClusters()}, Consensus: []byte{255, 0, 0, 255},
			Tree: &concordv1.Merges{Left: []int32{0}, Right: []int32{1}, Heights: []float64{1}, Sizes: []int32{2}},
		},
		Map:         &concordv1.ItemMap{XLabel: "Principal component 1", X: []float64{0, 1}, Y: []float64{0, 1}, Items: items, Projected: true},
		Profiles:    []*concordv1.FeatureProfile{{Name: "height", Means: []float64{1.5, 2.5}, Scores: []float32{-1, 1}}},
		Annotations: []*concordv1.AnnotationView{{Name: "sex", Levels: []string{"f", "m"}, Bar: []int32{0, 1}, Counts: []int32{1, 0, 0, 1}, Scored: 2}},
	}
	var page strings.Builder
	if err := New(jobOf(v)).WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"Principal component 1", ">50%<", ">2.50<", "sex by cluster"} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestThePageOfASampleStaysUnderFiveMegabytes(t *testing.T) {
	const n = 20_000
	clustering := func(k int32) *concordv1.View {
		items := &concordv1.Labels{Clusters: slices.Repeat([]int32{1}, n), Confidences: make([]float32, n)}
		return &concordv1.View{Items: 1e6, K: k, Map: &concordv1.ItemMap{Items: items}, HeatMap: &concordv1.HeatMap{
			Items: &concordv1.Labels{Clusters: []int32{1}}, Consensus: []byte{255},
		}}
	}
	v := clustering(3)
	v.Map.X, v.Map.Y, v.Map.Items.Ids = make([]float64, n), make([]float64, n), slices.Repeat([]string{strings.Repeat("長", 60)}, n)
	v.Features = slices.Repeat([]*concordv1.FeatureShades{{Name: "gene", Shades: make([]byte, n)}}, 60)
	v.Levels = each([]int32{2, 4, 5, 6, 7, 8, 9}, clustering)
	var page strings.Builder
	if err := New(jobOf(v)).WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	has := func(text string) bool { return strings.Contains(page.String(), text) }
	if page.Len() > 5e6 || !has(`"name":"gene"`) || !has(`"k":2,`) || !has(`"k":4,`) || has(`"k":9,`) {
		t.Errorf("the page has %d bytes, or lacks features or the nearest levels", page.Len())
	}
}

func jobOf(v *concordv1.View) Job {
	return Job{Command: func(...string) string { return "" }, Spec: &concordv1.JobSpec{}, Summary: &concordv1.ClusterSummary{}, View: v}
}

func TestEachSplitNamesTheTablesThatSupportIt(t *testing.T) {
	got := splits(&concordv1.TablesSummary{
		Tables: []*concordv1.JoinedTable{{Name: "data"}, {Name: "protein"}},
		Splits: []*concordv1.Split{{Left: []int32{1, 3}, Right: []int32{2}, Separations: []float64{0.12, 8.8}, SupportedBy: []string{"protein"}}},
	})
	if want := "[[1, 3 against 2, in data 0.1 no] [1, 3 against 2, in protein 8.8 yes]]"; fmt.Sprint(got.Rows) != want {
		t.Errorf("got %v", got.Rows)
	}
}
