package quality

import (
	"fmt"
	"slices"
	"testing"

	"github.com/concord/concord/client"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func following(t *testing.T, previous *client.Result, rows [][]float64) *client.Result {
	t.Helper()
	spec := clusterSpec()
	spec.Preparation = &concordv1.Preparation{Scale: "none"}
	return compute(t, client.Request{Spec: spec, Data: client.Rows(rows), Model: previous.Outputs["model"].File})
}

func eventsOf(result *client.Result) (events []string) {
	for _, e := range result.Summary.GetCluster().GetEvents() {
		events = append(events, fmt.Sprint(e.GetKind(), " ", e.GetCluster(), " ", e.GetOther()))
	}
	return events
}

// along returns a point of 20 features that lies on one axis.
func along(axis int, length float64) []float64 {
	point := make([]float64, 20)
	point[axis] = length
	return point
}

func TestPreviousNoticesWhatHasChanged(t *testing.T) {
	// Sizes fall, so the blob on axis i is cluster i + 1.
	firstTwo := func(seed uint64) *sample {
		return newSample(seed).blob(140, 1, along(0, 6)...).blob(120, 1, along(1, 6)...)
	}
	firstThree := func(seed uint64) *sample { return firstTwo(seed).blob(100, 1, along(2, 6)...) }
	yesterday := cluster(t, firstThree(1).blob(80, 1, along(3, 6)...).rows, &concordv1.ClusterOptions{})
	left, right, between, nearer := along(3, 6), along(3, 6), along(2, 3.3), along(2, 2.7)
	left[9], right[9], between[3], nearer[3] = -3.5, 3.5, 2.7, 3.3
	for name, c := range map[string]struct {
		today *sample
		want  [][]string // any of these
	}{
		"other sizes": {firstThree(2).blob(200, 1, along(3, 6)...), [][]string{nil}},
		"a new topic": {firstThree(3).blob(80, 1, along(3, 6)...).blob(150, 1, along(4, 9)...), [][]string{{"born 5 0"}}},
		"one gone":    {firstThree(4), [][]string{{"gone 4 0"}}},
		"a swap":      {firstThree(5).blob(80, 1, along(4, 9)...), [][]string{{"born 5 0", "gone 4 0"}}},
		"a split":     {firstThree(6).blob(120, 1, left...).blob(80, 1, right...), [][]string{{"split 5 4"}}},
		"a merger":    {firstTwo(7).blob(100, 1, between...).blob(80, 1, nearer...), [][]string{{"merged 4 3"}, {"merged 3 4"}}},
	} {
		today := following(t, yesterday, c.today.rows)
		if events := eventsOf(today); !slices.ContainsFunc(c.want, func(want []string) bool { return slices.Equal(events, want) }) {
			t.Errorf("%s: the events are %q, want one of %q", name, events, c.want)
		}
		if kept := shareOf(today.Labels.GetClusters()[140:260], func(number int32) bool { return number == 2 }); kept < 0.97 {
			t.Errorf("%s: %.2f of cluster 2 kept its number", name, kept)
		}
	}
}

// The topics' items vary so much in their spread that few of the new ones pass the fence.
func TestPreviousNoticesATopicWhoseItemsAreSeldomNovel(t *testing.T) {
	topics := func(seed uint64, sizes ...int) *sample {
		s := newSample(seed)
		for axis, n := range sizes {
			centre := along(axis, 12)
			if axis == 2 {
				centre = along(1, 12)
				centre[2] = 6.5
			}
			s.part(n, func() []float64 {
				if axis == 0 && s.r.IntN(8) == 0 {
					return s.around(1.7, centre...)
				}
				return s.around(1, centre...)
			})
		}
		return s
	}
	yesterday, s := cluster(t, topics(1, 200, 100).rows, &concordv1.ClusterOptions{}), topics(2, 200, 100, 150)
	if share := shareOf(predict(t, yesterday, s.rows[300:]).GetNovelties(), novel); share > 0.2 {
		t.Fatalf("%.2f of the new topic is novel, so this tests nothing", share)
	}
	today := following(t, yesterday, s.rows)
	kept := shareOf(today.Labels.GetClusters()[200:300], func(number int32) bool { return number == 2 })
	if events := eventsOf(today); kept < 0.95 || !slices.Equal(events, []string{"born 3 0"}) {
		t.Errorf("%.2f of cluster 2 kept its number; the events are %q", kept, events)
	}
}

// These clusters overlap so much that any border is partly chance.
func TestPreviousKeepsBordersAndPredictRepeatsThem(t *testing.T) {
	s := newSample(1)
	for axis := range 6 {
		s.blob(100, 1, along(axis, 2.7)...)
	}
	rows, result := s.rows, cluster(t, s.rows, &concordv1.ClusterOptions{})
	want := result.Labels.GetClusters()
	if slices.Max(want) < 2 || !slices.Equal(predict(t, result, rows).GetClusters(), want) {
		t.Errorf("predict does not repeat the job's %d clusters", slices.Max(want))
	}
	for night := range 3 {
		rows, want = rows[6:], want[6:]
		if result = following(t, result, rows); !slices.Equal(result.Labels.GetClusters(), want) {
			t.Fatalf("night %d: the labels changed; events %q", night, eventsOf(result))
		}
	}
}

// Without the previous model, the job would divide this data more finely.
func TestPreviousKeepsItsKWhileNothingIsNew(t *testing.T) {
	s := newSample(1)
	for axis := range 8 {
		s.blob(50, 1, along(axis, 9)...)
	}
	coarse := cluster(t, s.rows, &concordv1.ClusterOptions{K: 7})
	if next := following(t, coarse, s.rows[3:]); !slices.Equal(next.Labels.GetClusters(), coarse.Labels.GetClusters()[3:]) {
		t.Errorf("the labels changed; events %q", eventsOf(next))
	}
}

func TestPreviousNoticesATopicThatGrowsSlowly(t *testing.T) {
	s := newSample(1).blob(150, 1, along(0, 8)...).blob(120, 1, along(1, 8)...)
	result := cluster(t, s.rows, &concordv1.ClusterOptions{})
	for range 8 {
		result = following(t, result, s.blob(4, 1, along(2, 10)...).rows)
	}
	if sizes := result.Summary.GetCluster().GetSizes(); !slices.Equal(sizes, []int32{150, 120, 32}) {
		t.Errorf("the sizes are %v", sizes)
	}
}
