package online

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/matrix"
)

// refits settles one ensemble over and over: 400 items in four groups that every run tells apart.
type refits struct {
	lineage Lineage
	labels  []int32
	counts  []choose.Count
}

const groupedItems = 400

// next takes the cluster of each group for a given k, or for 0.
func (f *refits) next(t *testing.T, k int, renewal Renewal, clustersFor func(k int) [4]int32) Candidate {
	t.Helper()
	e := &consensus.Ensemble{Labels: matrix.New[uint16](groupedItems, 1), Clusters: []int{4}, Weights: slices.Repeat([]float64{1}, groupedItems)}
	pointOf := make([]int32, groupedItems)
	for i := range pointOf {
		pointOf[i], e.Labels.Data[i] = int32(i), uint16(i%4)
	}
	if f.labels == nil {
		f.labels, renewal = slices.Repeat([]int32{-1}, groupedItems), Renewal{Changed: true, Resized: true}
	}
	c, err := Refit{
		Lineage: &f.lineage, Renewal: renewal, PointOf: pointOf, Comparison: Comparison{Old: f.labels, Novel: make([]bool, groupedItems)},
		Problem: consensus.Problem{Ensemble: e, Points: matrix.New[float32](groupedItems, 1), K: k},
		Cut: func(p consensus.Problem) (*choose.Verdict, error) {
			clusters := clustersFor(p.K)
			p.K = int(slices.Max(clusters[:])) + 1
			return &choose.Verdict{Result: p.Adopt(slices.Repeat(clusters[:], groupedItems/4)), Counts: f.counts}, nil
		},
	}.Settle()
	if err != nil {
		t.Fatal(err)
	}
	f.lineage, f.labels = c.Lineage, c.Labels
	return c
}

func choosing(chosen int) func(k int) [4]int32 {
	return func(k int) [4]int32 {
		if k == 0 {
			k = chosen
		}
		return [4]int32{0, 1, 2, int32(k - 1)}
	}
}

func TestChosenKDoesNotFlapButFollowsAChange(t *testing.T) {
	var f refits
	f.next(t, 0, Renewal{}, choosing(3))
	f.next(t, 0, Renewal{}, choosing(3))
	for i := range 100 {
		if c := f.next(t, 0, Renewal{}, choosing(3+min(1, i%5))); len(c.Clusters) != 3 {
			t.Fatalf("k became %d at refit %d", len(c.Clusters), i)
		}
	}
	if c := f.next(t, 0, Renewal{Changed: true}, choosing(4)); len(c.Clusters) != 4 {
		t.Errorf("k is %d after a change", len(c.Clusters))
	}
}

func TestChosenKYieldsToLastingDissent(t *testing.T) {
	var f refits
	f.next(t, 0, Renewal{}, choosing(3))
	f.next(t, 0, Renewal{}, choosing(3))
	refits := 1
	for ; len(f.next(t, 0, Renewal{}, choosing(4)).Clusters) == 3 && refits < 50; refits++ {
	}
	if refits < maxDissent || refits > maxDissent+recheckEvery {
		t.Errorf("k changed after %d refits", refits)
	}
}

func TestANarrowLeadChangesNoK(t *testing.T) {
	f := refits{counts: []choose.Count{{K: 4, Score: 6.5}, {K: 3, Score: 6}}}
	f.next(t, 0, Renewal{}, choosing(3))
	if c := f.next(t, 0, Renewal{Changed: true}, choosing(4)); len(c.Clusters) != 3 {
		t.Errorf("k is %d", len(c.Clusters))
	}
}

func TestAnEquallyGoodCutChangesNoID(t *testing.T) {
	var f refits
	r, cuts := rand.New(rand.NewPCG(1, 1)), [][4]int32{{0, 0, 1, 2}, {0, 1, 2, 2}, {2, 1, 1, 0}}
	first := f.next(t, 3, Renewal{}, func(int) [4]int32 { return cuts[0] })
	want := matrix.Pick(first.IDs(), first.Labels)
	for range 20 {
		c := f.next(t, 3, Renewal{}, func(int) [4]int32 { return cuts[r.IntN(3)] })
		if len(c.Events) > 0 || !slices.Equal(matrix.Pick(c.IDs(), c.Labels), want) {
			t.Fatalf("ids %v, events %v", c.IDs(), c.Events)
		}
	}
}

func TestWhenARefitIsDue(t *testing.T) {
	const took = 100 * time.Millisecond
	for _, c := range []struct {
		name   string
		b      Backlog
		delay  time.Duration
		behind bool
	}{
		{"nothing new", Backlog{Items: 9000, Trained: 9000, HasModel: true}, Never, false},
		{"first items", Backlog{Items: 5}, shortPause, false},
		{"first items, without a pause", Backlog{Items: 500, Waited: longestWait}, 0, false},
		{"the sender has closed", Backlog{Items: 5, Urgent: true}, 0, false},
		{"enough for a first model", Backlog{Items: warmUp}, 0, true},
		{"a model of few items", Backlog{Items: 20, Trained: 10, HasModel: true}, 0, true},
		{"a borrowed model", Backlog{Items: 20, HasModel: true, Borrowed: true}, Never, false},
		{"a trickle", Backlog{Items: 9001, Trained: 9000, HasModel: true}, idleRest * took, false},
		{"steady", Backlog{Items: 99_000, Trained: 9000, HasModel: true}, busyRest * took, false},
		{"a removal", Backlog{Items: 9000, Trained: 9000, HasModel: true, Removed: true}, busyRest * took, false},
		{"a change begins", Backlog{Items: 9300, Trained: 9000, HasModel: true, Surprised: true}, 0, false},
		{"a change goes on", Backlog{Items: 10_000, Trained: 9000, HasModel: true, Surprised: true}, 0, true},
	} {
		c.b.Retention, c.b.Took = Retention{8000, 10_000}, took
		if c.b.Delay() != c.delay || c.b.Behind() != c.behind {
			t.Errorf("%s: due in %v and behind %v, want %v and %v", c.name, c.b.Delay(), c.b.Behind(), c.delay, c.behind)
		}
	}
}
