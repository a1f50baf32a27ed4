package layout

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/matrix"
)

// strips has item i at a random place along strip i % groups. Each run cuts every strip into about so many pieces.
func strips(n, groups, pieces int) (e *consensus.Ensemble, along []float64) {
	const runs = 30
	r := rand.New(rand.NewPCG(1, 2))
	e, along = &consensus.Ensemble{Labels: matrix.New[uint16](n, runs)}, make([]float64, n)
	for i := range along {
		along[i] = r.Float64()
	}
	for run := range runs {
		own, shift := pieces*(run+runs/2)/runs, r.Float64()
		e.Clusters = append(e.Clusters, groups*(own+1))
		for i := range n {
			e.Labels.Row(i)[run] = uint16(i%groups*(own+1) + int(along[i]*float64(own)+shift))
		}
	}
	return e, along
}

func runsOf(e *consensus.Ensemble) Runs {
	return Runs{Clusters: e.Clusters, Pairwise: e.Pairwise, Label: func(_ context.Context, items, runs []int32) (matrix.Dense[uint16], error) {
		return e.Labels.Select(items).SelectColumns(runs), nil
	}}
}

func mapOf(t *testing.T, e *consensus.Ensemble, sampled int, seed uint64) []Point {
	t.Helper()
	points, err := Map(t.Context(), runsOf(e), e.Items(), matrix.Count(sampled), seed)
	if err != nil {
		t.Fatal(err)
	}
	return points
}

// nearestOnMap is among the first so many points.
func nearestOnMap(points []Point, i, among int) int {
	away := func(j int32) float32 {
		_, _, square := offset(points[i], points[j])
		return square
	}
	others := slices.DeleteFunc(matrix.Count(among), func(j int32) bool { return int(j) == i })
	return int(slices.MinFunc(others, func(a, b int32) int { return cmp.Compare(away(a), away(b)) }))
}

func TestNeighboursStayNeighbours(t *testing.T) {
	const n, sampled, groups = 2000, 600, 6
	for name, pieces := range map[string]int{"fine runs": 10, "equal rows": 0} {
		e, along := strips(n, groups, pieces)
		points := mapOf(t, e, sampled, 1)
		for part, first := range map[string]int{"laid out": 0, "placed": n - sampled} {
			near := 0
			for i := first; i < first+sampled; i++ {
				if j := nearestOnMap(points, i, sampled); i%groups == j%groups && (pieces == 0 || math.Abs(along[i]-along[j]) < 0.15) {
					near++
				}
			}
			if near < sampled*97/100 {
				t.Errorf("%s: only %d of %d items that were %s lie beside a neighbour", name, near, sampled, part)
			}
		}
	}
}

func TestTheSeedAloneDecides(t *testing.T) {
	e, _ := strips(exactItems+500, 3, 10)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := mapOf(t, e, exactItems+100, 1)
	runtime.GOMAXPROCS(4)
	if !slices.Equal(one, mapOf(t, e, exactItems+100, 1)) {
		t.Error("the map depends on the threads")
	}
	if small, _ := strips(30, 3, 2); slices.Equal(mapOf(t, small, 30, 1), mapOf(t, small, 30, 2)) {
		t.Error("the map does not depend on the seed")
	}
}

func TestBlocksFindNearlyTheNearest(t *testing.T) {
	e, _ := strips(exactItems+1000, 2, 40)
	found, err := nearest(t.Context(), e, 1)
	if err != nil {
		t.Fatal(err)
	}
	c, row := consensus.NewCoassociation(e), make([]float32, e.Items())
	var got, best float32
	for i := 0; i < e.Items(); i += 40 {
		c.Row(row, i)
		for _, edge := range found.Row(i) {
			if int(edge.item()) == i {
				t.Fatalf("item %d is its own neighbour", i)
			}
			got += row[edge.item()]
		}
		row[i] = 0
		slices.Sort(row)
		for _, share := range row[len(row)-found.Cols:] {
			best += share
		}
	}
	if got < 0.99*best || got > 1.0001*best {
		t.Errorf("the neighbours found share %v, and the nearest %v", got, best)
	}
}

func TestOnlyItemsWithoutLabelsAreNowhere(t *testing.T) {
	const gap = consensus.Missing
	labels := []uint16{0, 0, gap, gap, 1, gap, 0, 0, gap, gap, 2, 1}
	for n := 1; n <= 6; n++ {
		e := &consensus.Ensemble{Labels: matrix.Dense[uint16]{Rows: n, Cols: 2, Data: labels[:2*n]}, Clusters: []int{3, 2}, Pairwise: true}
		for i, p := range mapOf(t, e, min(n, 3), 1) {
			if placed := math.Abs(float64(p.X+p.Y)) < 100; placed == isUnlabelled(e.Labels.Row(i)) {
				t.Errorf("item %d of %d is at %v", i, n, p)
			}
		}
	}
}

func TestJoinedRunsKeepTheirLabels(t *testing.T) {
	e, _ := strips(20, 2, 5)
	all, items := runsOf(e), []int32{1, 7}
	got, err := Join(all.Select([]int32{4, 5}), all.Select([]int32{9}), all.Select([]int32{2, 3})).Ensemble(t.Context(), items, []int32{4, 0, 1})
	want, _ := all.Ensemble(t.Context(), items, []int32{3, 4, 5})
	if err != nil || !slices.Equal(got.Labels.Data, want.Labels.Data) || !slices.Equal(got.Clusters, want.Clusters) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}
