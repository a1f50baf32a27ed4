package kmeans

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/testenv/must"
)

// clumps returns points around a few centres; on a grid they are full of ties and copies.
func clumps(r *rand.Rand, n, features int, grid bool) matrix.Dense[float32] {
	points := matrix.New[float32](n, features)
	for i := range n {
		centre := rand.New(rand.NewPCG(uint64(r.IntN(6)), 0))
		for j := range features {
			x := 30*centre.Float64() + 3*r.NormFloat64()
			if grid {
				x = math.Round(x)
			}
			points.Row(i)[j] = float32(x)
		}
	}
	return points
}

func arranged(t *testing.T, points matrix.Dense[float32]) matrix.Dense[float32] {
	t.Helper()
	order := must.Get(Arrange(t.Context(), points))
	if !slices.Equal(slices.Sorted(slices.Values(order)), matrix.Count(points.Rows)) {
		t.Fatal("Arrange lost or repeated a row")
	}
	return points.Select(order)
}

func TestStepIsPlainLloyd(t *testing.T) {
	for trial := range 40 {
		r := rand.New(rand.NewPCG(uint64(trial), 1))
		points := clumps(r, 1+r.IntN(1500), 1+r.IntN(6), trial%2 == 0)
		if trial%5 == 0 {
			points.Data[0] = 99999999
		}
		points = arranged(t, points)
		weights := make([]float64, points.Rows)
		for i := range weights {
			weights[i] = float64(1 + r.IntN(4))
		}
		s := Solver{Parallel: trial%3 == 0}
		s.Load(points, nil, weights)
		s.Seed(1+r.IntN(70), r)
		labels, errors := make([]int32, points.Rows), make([]float32, points.Rows)
		for step := range 8 {
			Assign(kernel.NewTiles(points), s.Centroids(), labels, errors)
			if !slices.Equal(labels, s.Labels()) || !slices.Equal(errors, s.Errors()) {
				t.Fatalf("trial %d, step %d: pruning changed a label or an error", trial, step)
			}
			s.Step()
			checkMeans(t, points, weights, labels, s.Centroids())
		}
	}
}

// checkMeans passes over steps that repaired an empty cluster.
func checkMeans(t *testing.T, points matrix.Dense[float32], weights []float64, labels []int32, centroids matrix.Dense[float32]) {
	t.Helper()
	sums, masses := matrix.New[float64](centroids.Rows, points.Cols), make([]float64, centroids.Rows)
	for i, label := range labels {
		masses[label] += weights[i]
		for j, x := range points.Row(i) {
			sums.Row(int(label))[j] += weights[i] * float64(x)
		}
	}
	if slices.Contains(masses, 0) {
		return
	}
	for i, got := range centroids.Data {
		if want := sums.Data[i] / masses[i/points.Cols]; math.Abs(float64(got)-want) > 1e-5*max(1, math.Abs(want)) {
			t.Fatalf("centroid %d has %g, want the mean %g", i/points.Cols, got, want)
		}
	}
}

func TestEmptyClustersAreRepaired(t *testing.T) {
	var s Solver
	s.Load(matrix.Dense[float32]{Rows: 5, Cols: 1, Data: []float32{0, 1, 10, 11, 30}}, nil, nil)
	s.Start(matrix.Dense[float32]{Rows: 3, Cols: 1, Data: []float32{0, 1000, 2000}})
	must.Do(s.Refine(t.Context(), 20))
	if got := s.Centroids().Data; !slices.Equal(got, []float32{0.5, 30, 10.5}) {
		t.Errorf("centroids %v, want 0.5 30 10.5", got)
	}
}

func TestSeedStopsAtTheDistinctPoints(t *testing.T) {
	var s Solver
	s.Load(matrix.Dense[float32]{Rows: 6, Cols: 1, Data: []float32{4, 7, 4, 7, 9, 4}}, nil, nil)
	s.Seed(5, rand.New(rand.NewPCG(1, 2)))
	if got := slices.Sorted(slices.Values(s.Centroids().Data)); !slices.Equal(got, []float32{4, 7, 9}) {
		t.Errorf("centroids %v, want 4 7 9", got)
	}
}

func TestSeedFindsEveryDistantClump(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	points := matrix.New[float32](2000, 1)
	for i := range points.Data {
		points.Data[i] = float32(i%40*10000) + r.Float32()
	}
	var s Solver
	s.Load(points, nil, nil)
	s.Seed(40, r)
	if worst := slices.Max(s.Errors()); worst > 1 {
		t.Errorf("a point lies %g from its centroid", worst)
	}
}
