package choose

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/score"
	"github.com/concord/concord/internal/testenv/must"
)

func TestSmallClustersAreSplitOnlyWhereGroupsLieApart(t *testing.T) {
	const width = 100
	r := rand.New(rand.NewPCG(1, 2))
	around := func(centre []float32, deviation float64) []float32 {
		point := slices.Clone(centre)
		for j := range point {
			point[j] += float32(deviation * r.NormFloat64())
		}
		return point
	}
	points := matrix.Dense[float32]{Cols: width}
	var labels, want []int32
	var groups int32
	// add makes a group of n points in a cluster. Each point is drawn around the group's centre, and then changed.
	add := func(cluster int32, n int, change func(i int, centre, point []float32)) {
		centre := around(make([]float32, width), 1)
		for i := range n {
			point := around(centre, 1)
			change(i, centre, point)
			points.Data, points.Rows = append(points.Data, point...), points.Rows+1
			labels, want = append(labels, cluster), append(want, groups)
		}
		groups++
	}
	round := func(int, []float32, []float32) {}
	long := func(_ int, centre, point []float32) {
		along := 2 * r.Float32()
		for j, c := range centre {
			point[j] += along * c
		}
	}
	flagged := func(i int, _, point []float32) { point[0] = float32(7 * (i % 2)) }
	copied := func(i int, _, point []float32) {
		if i > 0 && i < 10 {
			copy(point, around(points.Row(points.Rows-i), 0.1))
		}
	}
	for _, n := range []int{10, 14, 20, 30, 60} {
		add(0, n, round)
	}
	clusters := int32(1)
	for _, change := range []func(int, []float32, []float32){round, long, flagged, copied} {
		for _, n := range []int{20, 40, 200} {
			add(clusters, n, change)
			clusters++
		}
	}
	k := must.Get(splitApart(t.Context(), consensus.Problem{Points: points}, labels, int(clusters)))
	if ari := score.ARI(labels, want, nil); k != int(groups) || ari < 1-1e-9 {
		t.Errorf("%d clusters with an ARI of %v, want %d and 1", k, ari, groups)
	}
}

func TestSeparationOfAGaussiansHalves(t *testing.T) {
	r, x, labels := rand.New(rand.NewPCG(3, 4)), matrix.New[float32](20_000, 1), make([]int32, 20_000)
	for i := range x.Data {
		if x.Data[i] = float32(r.NormFloat64()); x.Data[i] > 0 {
			labels[i] = 1
		}
	}
	halves := groupsOf(x, labels, 2)
	want := 2 * math.Sqrt(2/math.Pi) / math.Sqrt(1-2/math.Pi)
	if got := separation(halves[0], halves[1]); math.Abs(got-want) > 0.05 {
		t.Errorf("separation %v, want %v", got, want)
	}
}
