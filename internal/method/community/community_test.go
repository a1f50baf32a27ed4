package community

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/graph"
	gonum "gonum.org/v1/gonum/graph/community"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/concord/concord/internal/method/neighbour"
	"github.com/concord/concord/internal/num/matrix"
)

const neighbours = 8

// clouds returns the neighbours of 600 points in six clouds that touch.
func clouds(t *testing.T, seed uint64) matrix.Dense[int32] {
	r, points := rand.New(rand.NewPCG(seed, 1)), matrix.New[float32](600, 6)
	for cell := range points.Data {
		if points.Data[cell] = float32(r.NormFloat64()); cell%6 == cell/6%6 {
			points.Data[cell] += 3
		}
	}
	nearest, err := neighbour.Nearest(t.Context(), points, neighbours+2)
	if err != nil {
		t.Fatal(err)
	}
	return nearest
}

// plainGraph builds the graph of shared neighbours from its definition.
func plainGraph(nearest matrix.Dense[int32]) *simple.WeightedUndirectedGraph {
	g := simple.NewWeightedUndirectedGraph(0, 0)
	around := func(i int32) []int32 { return append([]int32{i}, nearest.Row(int(i))[:neighbours]...) }
	for from := range int32(nearest.Rows) {
		for _, to := range around(from)[1:] {
			both := slices.Concat(around(from), around(to))
			either := len(slices.Compact(slices.Sorted(slices.Values(both))))
			g.SetWeightedEdge(g.NewWeightedEdge(simple.Node(from), simple.Node(to), float64(len(both)-either)/float64(either)))
		}
	}
	return g
}

func nodesOf(labels []int32) [][]graph.Node {
	communities := make([][]graph.Node, slices.Max(labels)+1)
	for node, label := range labels {
		communities[label] = append(communities[label], simple.Node(node))
	}
	return communities
}

func TestLeidenIsAboutAsGoodAsGonumsLouvain(t *testing.T) {
	resolutions := []float64{0.25, 1, 2.5}
	for seed := range uint64(3) {
		nearest := clouds(t, seed)
		g, plain := SharedNeighbours(nearest, neighbours), plainGraph(nearest)
		fewer := 1
		for i, labels := range g.Leiden(resolutions, rand.New(rand.NewPCG(seed, 2))) {
			resolution, found := resolutions[i], nodesOf(labels)
			got := g.Modularity(labels, resolution)
			if want := gonum.Q(plain, found, resolution); math.Abs(got-want) > 1e-6 {
				t.Errorf("seed %d, resolution %g: modularity %g, want %g", seed, resolution, got, want)
			}
			louvain := gonum.Q(plain, gonum.Modularize(plain, resolution, rand.NewPCG(seed, 3)).Communities(), resolution)
			if got < louvain-0.015 || len(found) < fewer {
				t.Errorf("seed %d, resolution %g: %d communities of modularity %.3f, and Louvain has %.3f", seed, resolution, len(found), got, louvain)
			}
			fewer = len(found)
		}
	}
}
