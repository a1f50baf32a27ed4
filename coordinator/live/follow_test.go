package live_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/num/score"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

var west, east, north, south = center{-12, 0}, center{12, 0}, center{0, 20}, center{0, -20}

func clusterSpec(k int32) *concordv1.JobSpec {
	return &concordv1.JobSpec{Kind: &concordv1.JobSpec_Cluster{Cluster: &concordv1.ClusterOptions{K: k, Runs: 32}}}
}

// batchJob clusters rows, and returns the job and their labels.
func batchJob(t *testing.T, c *client.Client, rows [][]float32, k int32) (id string, clusters []int32) {
	id = must(c.Start(t.Context(), client.Request{Spec: clusterSpec(k), Data: client.Rows(rows)}))(t).GetId()
	must(c.Wait(t.Context(), id, nil))(t)
	check(t, c.Read(t.Context(), id, "", func(chunk *concordv1.ResultChunk) error {
		clusters = append(clusters, chunk.GetLabels().GetClusters()...)
		return nil
	}))
	return id, clusters
}

func TestASteadyStreamKeepsItsIDsAndMatchesABatchJob(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		s := newStream(t, &concordv1.StreamOptions{K: 2, Window: 1000, Runs: 32})
		rows, truth := rings(seeded(), 2500)
		clusters := s.feed(rows[:1000])
		for lo := 1000; lo < len(rows); lo += 500 {
			s.caughtUp()
			clusters = append(clusters, s.feed(rows[lo:lo+500])...)
		}
		versions := s.caughtUp()
		for i, v := range versions[1:] {
			if len(v.GetEvents()) > 0 || v.GetParent() != versions[i].GetNumber() || v.GetAppliesFrom() < v.GetTrainedTo() {
				t.Errorf("a later version is %v", v)
			}
		}
		if last := versions[len(versions)-1]; len(versions) < 4 || last.GetNewRuns() != 8 {
			t.Errorf("the last of %d versions has %d new runs, want 8", len(versions), last.GetNewRuns())
		}
		_, batch := batchJob(t, s.Client, rows, 2)
		if ours, theirs := score.ARI(clusters, truth, nil), score.ARI(batch, truth, nil); ours < theirs-0.03 || ours < 0.97 {
			t.Errorf("ARI %.3f, and %.3f in a batch", ours, theirs)
		}
	})
}

func TestEventsComeWithinAWindowAndOtherClustersKeepTheirIDs(t *testing.T) {
	if testing.Short() {
		t.Skip("too long under the race detector")
	}
	inBubble(t, func(t *testing.T) {
		const window = 640
		s, r := newStream(t, &concordv1.StreamOptions{Window: window, Runs: 24}), seeded()
		// phase feeds over a window, and returns the id of each center and the events.
		var seen int
		phase := func(centers ...center) (ids []int32, events []string) {
			from := s.get().GetItems()
			rows, truth := blobs(r, window+window/4, centers...)
			s.feed(rows[:window])
			s.caughtUp()
			clusters := s.feed(rows[window:])
			ids, versions := score.Cross(truth[window:], clusters, nil).Match(), s.caughtUp()
			for _, v := range versions[seen:] {
				for _, e := range v.GetEvents() {
					if events = append(events, fmt.Sprint(e.GetKind(), e.GetCluster())); v.GetParent() > 0 && v.GetTrainedTo() > from+window {
						t.Errorf("%v came %d items after the change", e, v.GetTrainedTo()-from)
					}
				}
			}
			seen = len(versions)
			return ids, events
		}
		first, _ := phase(west, east, north)
		moved := center{west[0], 2}
		for _, c := range []struct {
			centers []center
			ids     []int32
			event   string
		}{
			{[]center{west, east, north, south}, append(first[:3:3], 4), "born4"},
			{[]center{moved, east, north, south}, append(first[:3:3], 4), fmt.Sprint("drift", first[0])},
			{[]center{moved, north, south}, []int32{first[0], first[2], 4}, fmt.Sprint("gone", first[1])},
			{[]center{moved, north, south, east}, []int32{first[0], first[2], 4, 5}, "born5"},
		} {
			if ids, events := phase(c.centers...); !slices.Equal(ids, c.ids) || !slices.Equal(events, []string{c.event}) {
				t.Fatalf("ids %v and events %v, want %v and %s", ids, events, c.ids, c.event)
			}
		}
	})
}

func TestAStreamStartsFromAJobsModel(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		c := start(t)
		rows, _ := blobs(seeded(), 900, west, east, east, north, north, north)
		job, want := batchJob(t, c, rows, 3)
		s := create(t, c, &concordv1.StreamOptions{K: 3, Window: 300, Runs: 16, Model: job})
		check(t, c.DeleteJob(t.Context(), job))
		if l := must(s.produce(client.ProducerOptions{}).Label(chunkOf(rows[:1])))(t); l.GetVersion() != 1 || l.GetLabels().GetClusters()[0] != want[0] {
			t.Errorf("the first item got %v, want cluster %d of version 1", l.AppendItemsResponse, want[0])
		}
		s.feed(rows[:450])
		if last := s.caughtUp(); len(last[len(last)-1].GetEvents()) > 0 || !slices.Equal(s.feed(rows[450:]), want[450:]) {
			t.Errorf("the job's numbers were lost in %v", last)
		}
	})
}

func TestTopicsOutsideABorrowedProjectionAreBorn(t *testing.T) {
	if testing.Short() {
		t.Skip("too long under the race detector")
	}
	inBubble(t, func(t *testing.T) {
		// Topic i lies along axis i, so the job's components know nothing of the later ones.
		r := seeded()
		topics := func(n, k int) (rows [][]float32, truth []int32) {
			for range n {
				row, topic := make([]float32, 160), r.IntN(k)
				for j := range row {
					row[j] = float32(0.05 * r.NormFloat64())
				}
				row[topic]++
				rows, truth = append(rows, row), append(truth, int32(topic))
			}
			return rows, truth
		}
		c := start(t)
		rows, _ := topics(600, 3)
		job, _ := batchJob(t, c, rows, 3)
		s := create(t, c, &concordv1.StreamOptions{Window: 600, Runs: 16, Model: job})
		s.feed(rows)
		rows, _ = topics(600, 5)
		s.feed(rows)
		var events []string
		for _, version := range s.caughtUp() {
			for _, event := range version.GetEvents() {
				events = append(events, fmt.Sprint(event.GetKind(), event.GetCluster()))
			}
		}
		rows, truth := topics(200, 5)
		if ari := score.ARI(truth, s.feed(rows), nil); ari < 0.99 || !slices.Equal(events, []string{"born4", "born5"}) {
			t.Errorf("ARI %.3f after the events %v", ari, events)
		}
	})
}

func TestRetainedItemsCanBeReadAndRemoved(t *testing.T) {
	for name, options := range map[string]*concordv1.StreamOptions{
		"all in the sample": {}, "a small window": {Window: 2000}, "a window beside the sample": {Window: 2000, Sample: 300}, "a sample alone": {Sample: 300},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T) {
				options.K, options.Runs = 2, 8
				s := newStream(t, options)
				rows, truth := blobs(seeded(), 2600, west, east)
				s.feed(rows[:500])
				// So many small batches are moved from the log to the store on the way.
				p := s.produce(client.ProducerOptions{})
				for i := 500; i < len(rows); i++ {
					must(p.Label(chunkOf(rows[i : i+1])))(t)
				}
				ids, clusters := s.retained()
				var known []int32
				for i, id := range ids {
					known = append(known, truth[must(strconv.Atoi(id))(t)-1])
					if want := strconv.Itoa(len(rows) - len(ids) + i + 1); id != want && (options.GetWindow() > 0 || options.GetSample() == 0) {
						t.Fatalf("item %s is where %s should be", id, want)
					}
				}
				want := map[string][2]int{"all in the sample": {2600, 2600}, "a sample alone": {240, 360}}[name]
				if options.GetWindow() > 0 {
					want = [2]int{2000, 2000}
				}
				if ari := score.ARI(clusters, known, nil); len(ids) < want[0] || len(ids) > want[1] || ari < 1 {
					t.Fatalf("%d items with ARI %.3f, want %v", len(ids), ari, want)
				}

				before := s.caughtUp()
				unwanted := slices.Concat(ids[:len(ids)/2], []string{"nobody"})
				removed := must(s.Streams.RemoveItems(t.Context(), &concordv1.RemoveItemsRequest{Stream: "test", Ids: unwanted}))(t).GetRemoved()
				for range 2 { // before the refit that follows, and after it
					if left, _ := s.retained(); int(removed) != len(ids)/2 || !slices.Equal(left, ids[len(ids)/2:]) {
						t.Fatalf("%d of %d items were removed, and %d are left", removed, len(ids), len(left))
					}
					s.versionsUntil(func(v *concordv1.StreamVersion) bool { return int(v.GetNumber()) > len(before) })
				}
			})
		})
	}
}

func TestARunningNumberIsNoFeatureEvenInASample(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		s := newStream(t, &concordv1.StreamOptions{K: 2, Sample: 200, Runs: 8})
		rows, truth := blobs(seeded(), 1000, west, east)
		for i := range rows {
			rows[i] = append(rows[i], float32(1000+i))
		}
		p := s.produce(client.ProducerOptions{Schema: &client.Schema{Columns: []client.Column{{Name: "a"}, {Name: "b"}, {Name: "tick"}}}})
		l := must(p.Label(chunkOf(rows)))(t)
		steps := s.get().GetVersion().GetPreparation().GetSteps()
		if ari := score.ARI(l.GetLabels().GetClusters(), truth, nil); ari < 1 || !slices.ContainsFunc(steps, containing("tick (a running number)")) {
			t.Errorf("ARI %.3f after %q", ari, steps)
		}
	})
}

func TestEachClusteringUpdatesTheConsensus(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		s := newStream(t, &concordv1.StreamOptions{Clusterings: true, Window: 3})
		p := s.produce(client.ProducerOptions{})
		for i, c := range []struct {
			clustering []float32
			want       []int32
		}{
			{[]float32{7, 7, 7, 7, 3, 3, 3}, []int32{1, 1, 1, 1, 2, 2, 2}},
			{[]float32{0, 0, 0, 0, 1, 1, 1}, []int32{1, 1, 1, 1, 2, 2, 2}},
			{[]float32{5, 5, 4, 4, 4, 4, 4}, []int32{1, 1, 1, 1, 2, 2, 2}},
			{[]float32{1, 1, 2, 2, 2, 2, 2}, []int32{1, 1, 2, 2, 2, 2, 2}},
		} {
			l := must(p.Label(chunkOf([][]float32{c.clustering})))(t)
			if ids, current := s.retained(); !slices.Equal(l.GetLabels().GetClusters(), c.want) || !slices.Equal(current, c.want) || ids[6] != "7" || l.GetVersion() != int64(i+1) {
				t.Errorf("clustering %d: %v and then %v, want %v", i+1, l.AppendItemsResponse, current, c.want)
			}
		}
	})
}
