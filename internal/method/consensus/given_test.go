package consensus

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
	"github.com/concord/concord/internal/num/score"
	"github.com/concord/concord/internal/testenv/must"
)

func givenOf(t *testing.T, runs matrix.Dense[uint16]) *Given {
	t.Helper()
	clusters := make([]int, runs.Rows)
	for run := range clusters {
		for _, label := range runs.Row(run) {
			clusters[run] = max(clusters[run], int(label+1))
		}
	}
	return must.Get(NewGiven(t.Context(), runs, clusters))
}

// spelled reads clusterings such as "112?", with a digit for each item.
func spelled(clusterings string) matrix.Dense[uint16] {
	words := strings.Fields(clusterings)
	runs := matrix.New[uint16](len(words), len(words[0]))
	for at, digit := range strings.Join(words, "") {
		if runs.Data[at] = uint16(digit - '0'); digit == '?' {
			runs.Data[at] = Missing
		}
	}
	return runs
}

// noisyCopies splits each of k equal classes into pieces, afresh for each run,
// and then spoils or removes a share of the labels.
func noisyCopies(r *rand.Rand, n, runs, k, pieces int, noise, gaps float64) (labels matrix.Dense[uint16], truth []int32) {
	labels, truth = matrix.New[uint16](runs, n), make([]int32, n)
	for at := range labels.Data {
		i := at % n
		truth[i] = int32(i % k)
		switch draw := r.Float64(); {
		case draw < gaps:
			labels.Data[at] = Missing
		case draw < gaps+noise:
			labels.Data[at] = uint16(r.IntN(k * pieces))
		default:
			labels.Data[at] = uint16(i%k*pieces + r.IntN(pieces))
		}
	}
	return labels, truth
}

// combineItems returns each item's cluster, numbered as users see it.
func combineItems(t *testing.T, g *Given, k, limit int, method Method) ([]int32, *Combined) {
	t.Helper()
	c := must.Get(g.Combine(t.Context(), Problem{K: k}, method, limit))
	labels := slices.Clone(g.Of)
	for i, row := range g.Of {
		if row != Aside {
			labels[i] = c.Labels[row]
		}
	}
	labels, _ = numbering.All(labels)
	return labels, c
}

func TestEveryMethodOnSmallCases(t *testing.T) {
	for _, c := range []struct {
		clusterings string
		want        []int32
	}{
		{"1112233 2223311 1122333 12?12??", []int32{1, 1, 1, 2, 2, 3, 3}}, // Strehl and Ghosh's example
		{"000111 111000 001122", []int32{1, 1, 1, 2, 2, 2}},
		{"111223 111223 111223", []int32{1, 1, 1, 2, 2, 3}},
		{strings.Repeat(strings.Repeat("1", 97)+"223 ", 2), append(slices.Repeat([]int32{1}, 97), 2, 2, 3)},
		{"1", []int32{1}},
		{"12? 21?", []int32{1, 2, 0}},
	} {
		for _, method := range Methods() {
			got, _ := combineItems(t, givenOf(t, spelled(c.clusterings)), int(slices.Max(c.want)), 100, method)
			if !slices.Equal(got, c.want) {
				t.Errorf("%s of %s: got %v, want %v", method.Name, c.clusterings, got, c.want)
			}
		}
	}
}

func TestBalanceDoesNotMixClustersOfRepeatedRows(t *testing.T) {
	repeated := func(digits string) string {
		var text string
		for i, copies := range []int{12, 12, 14, 6, 16} {
			text += strings.Repeat(digits[i:i+1], copies)
		}
		return text + " "
	}
	g := givenOf(t, spelled(repeated("11223")+repeated("11223")+repeated("12345")))
	for _, method := range Methods() {
		if got, _ := combineItems(t, g, 3, 100, method); got[0] != got[23] || got[24] != got[43] {
			t.Errorf("%s: %v", method.Name, got)
		}
	}
}

func TestMCLAConfidenceIsTheWinnersShare(t *testing.T) {
	g := givenOf(t, spelled("1112233 2223311 1122333 12?12??"))
	_, c := combineItems(t, g, 3, 100, Method{Name: "mcla", partition: mcla})
	// Item 5 is in 2 of the 4 base clusters of its own meta-cluster, 1 of 4 and 1 of 3 of the others.
	got, want := matrix.Pick(c.Confidences, g.Of), []float32{3. / 4, 1, 2. / 3, 1, 6. / 13, 1, 1}
	if !slices.EqualFunc(got, want, func(a, b float32) bool { return max(a-b, b-a) < 1e-6 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestGraphMethodsSeeThroughNoise(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		pieces, limit int
		gaps          float64
	}{{1, 600, 0}, {5, 600, 0.2}, {2, 200, 0.1}} {
		runs, truth := noisyCopies(r, 600, 24, 4, c.pieces, 0.1, c.gaps)
		g := givenOf(t, runs)
		for _, method := range Methods() {
			if method.Linkage != nil {
				continue
			}
			if got, _ := combineItems(t, g, 4, c.limit, method); score.ARI(got, truth, nil) < 0.95 {
				t.Errorf("%s, %+v: ARI %v", method.Name, c, score.ARI(got, truth, nil))
			}
		}
	}
}

func TestOrderNamesAndThreadsChangeNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	runs, _ := noisyCopies(r, 200, 6, 3, 2, 0.7, 0.1)
	order, other := r.Perm(runs.Cols), matrix.New[uint16](runs.Rows, runs.Cols)
	for run := range runs.Rows {
		names := r.Perm(6)
		for i, from := range order {
			if other.Row(run)[i] = runs.Row(run)[from]; other.Row(run)[i] != Missing {
				other.Row(run)[i] = uint16(names[other.Row(run)[i]])
			}
		}
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, method := range Methods() {
		runtime.GOMAXPROCS(1)
		_, want := combineItems(t, givenOf(t, runs), 4, 150, method)
		runtime.GOMAXPROCS(3)
		if _, got := combineItems(t, givenOf(t, other), 4, 150, method); !slices.Equal(got.Labels, want.Labels) || !slices.Equal(got.Confidences, want.Confidences) {
			t.Errorf("%s changed", method.Name)
		}
	}
}

func TestEveryMethodSurvivesAnyEnsemble(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 60 {
		runs, _ := noisyCopies(r, 1+r.IntN(50), 1+r.IntN(4), 1+r.IntN(5), 1+r.IntN(9), r.Float64(), float64(r.IntN(3))/3)
		runs.Data[0] = 0
		g := givenOf(t, runs)
		limit := 1 + r.IntN(g.Items())
		k := 1 + r.IntN(limit)
		for _, method := range Methods() {
			labels, c := combineItems(t, g, k, limit, method)
			found := int(slices.Max(labels))
			if found > k || found < k && method.Name != "mcla" || slices.Contains(c.Labels, Aside) || !(slices.Min(c.Confidences) >= 0 && slices.Max(c.Confidences) <= 1) {
				t.Fatalf("%s, k = %d, sample %d, of %v: %v with confidences %v", method.Name, k, limit, runs, labels, c.Confidences)
			}
		}
	}
}

func TestAutoKeepsTheHighestAverageNMI(t *testing.T) {
	runs, _ := noisyCopies(rand.New(rand.NewPCG(4, 4)), 90, 5, 3, 1, 0.6, 0.2)
	g := givenOf(t, runs)
	auto := must.Get(g.Auto(t.Context(), Problem{K: 3}, 90))
	best, highest := "", 0.0
	for m, method := range Methods() {
		labels, _ := combineItems(t, g, 3, 90, method)
		var weighted, total float64
		for run := range runs.Rows {
			column := make([]int32, runs.Cols)
			for i, label := range runs.Row(run) {
				column[i] = int32(int16(label))
			}
			table := score.Cross(labels, column, nil)
			weighted, total = weighted+table.Total*table.NMI(), total+table.Total
		}
		if math.Abs(auto.Candidates[m].ANMI-weighted/total) > 1e-12 {
			t.Errorf("%s: average NMI %v, want %v", method.Name, auto.Candidates[m].ANMI, weighted/total)
		}
		if weighted/total > highest+1e-12 {
			best, highest = method.Name, weighted/total
		}
	}
	if auto.Method != best {
		t.Errorf("auto chose %s, want %s", auto.Method, best)
	}
}

func TestCohesion(t *testing.T) {
	for clusterings, want := range map[string][]float64{ // the consensus of the first and last items' clusters; unseen pairs
		"112? ?122":     {1, 1, 1},
		"?112? ??122":   {math.NaN(), 1, 5},
		"11122 11233":   {2. / 3, 1, 0},
		"11122 1123?":   {2. / 3, 1, 0},
		"11112 11112":   {1, math.NaN(), 0},
		"111122 1?1222": {5. / 6, 1, 0},
	} {
		g := givenOf(t, spelled(clusterings))
		_, c := combineItems(t, g, 2, 100, Methods()[0])
		cohesion := must.Get(g.Cohesion(t.Context(), c))
		got := []float64{math.NaN(), cohesion.Consensus[c.Labels[g.Of[len(g.Of)-1]]], cohesion.Unseen}
		if g.Of[0] != Aside {
			got[0] = cohesion.Consensus[c.Labels[g.Of[0]]]
		}
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 || math.IsNaN(a) && math.IsNaN(b) }) {
			t.Errorf("%s: got %v, want %v", clusterings, got, want)
		}
	}
}

func TestAVoteTableCountsAsABallotDoes(t *testing.T) {
	const k = 20
	runs, _ := noisyCopies(rand.New(rand.NewPCG(1, 2)), 600, 9, k, 1, 0.4, 0.3)
	g := givenOf(t, runs)
	labels := matrix.Count(g.Items())
	for i := range labels {
		labels[i] %= k
	}
	votes := NewVotes(g.Members(), g.Weights, labels, k)
	vote, ballot := votes.voter(g.Offsets())(), votes.Ballot()
	for i := range g.Items() {
		ballot.Count(g.Labels.Row(i), g.Offsets())
		want, _ := ballot.Winner()
		if got, share := vote(g.Labels.Row(i)); math.Abs(float64(share-ballot.Share(want))) > 1e-6 || math.Abs(float64(share-ballot.Share(got))) > 1e-6 {
			t.Fatalf("row %d goes to %d with %g, want %d with %g", i, got, share, want, ballot.Share(want))
		}
	}
}
