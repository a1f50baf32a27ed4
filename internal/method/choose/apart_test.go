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
	points := matrix.Dense[float32]{Cols: width}
	var labels, want []int32
	add := func(cluster int32, n int, length func() float64) {
		centre, group := make([]float64, width), int32(len(slices.Compact(slices.Clone(want))))
		for j := range centre {
			centre[j] = r.NormFloat64()
		}
		for range n {
			along := length()
			for _, c := range centre {
				points.Data = append(points.Data, float32(along*c+r.NormFloat64()))
			}
			points.Rows, labels, want = points.Rows+1, append(labels, cluster), append(want, group)
		}
	}
	round := func() float64 { return 1 }
	for _, n := range []int{10, 14, 20, 30, 60} { // five groups in one cluster
		add(0, n, round)
	}
	for i, n := range []int{16, 20, 40, 200, 16, 20, 40, 200} { // one group each, of which the last four are long
		length := round
		if i >= 4 {
			length = func() float64 { return 3 * r.Float64() }
		}
		add(int32(1+i), n, length)
	}
	k := must.Get(splitApart(t.Context(), consensus.Problem{Points: points}, labels, 9))
	if ari := score.ARI(labels, want, nil); k != 13 || ari < 1-1e-9 {
		t.Errorf("%d clusters with an ARI of %v, want 13 and 1", k, ari)
	}
}

func TestSeparationOfAGaussiansHalves(t *testing.T) {
	r, x, labels := rand.New(rand.NewPCG(3, 4)), matrix.New[float64](20_000, 1), make([]int32, 20_000)
	for i := range x.Data {
		if x.Data[i] = r.NormFloat64(); x.Data[i] > 0 {
			labels[i] = 1
		}
	}
	halves := groupsOf(x, labels, 2)
	want := 2 * math.Sqrt(2/math.Pi) / math.Sqrt(1-2/math.Pi)
	if got := separation(halves[0], halves[1]); math.Abs(got-want) > 0.05 {
		t.Errorf("separation %v, want %v", got, want)
	}
}
