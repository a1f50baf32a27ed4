package consensus

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/concord/concord/internal/method/partition"
	"github.com/concord/concord/internal/testenv/must"
)

func ensembleOf(clusterings string, clusters ...int) *Ensemble {
	runs := spelled(clusterings)
	columns := make([][]uint16, runs.Rows)
	for run := range columns {
		columns[run] = runs.Row(run)
	}
	return &Ensemble{Labels: Transpose(columns), Clusters: clusters, Weights: slices.Repeat([]float64{1}, runs.Cols)}
}

func TestReliabilityFallsWithEntropy(t *testing.T) {
	got := must.Get(clusterIndices(t.Context(), ensembleOf("000011 0011?1", 2, 2)))
	for base, bits := range []float64{1, 0, 0, math.Log2(3) - 2./3} {
		if want := math.Exp(-bits / (0.4 * 2)); math.Abs(got[base]-want) > 1e-12 {
			t.Errorf("base cluster %d weighs %v, want %v", base, got[base], want)
		}
	}
}

func TestMetaGraphHoldsJaccardIndices(t *testing.T) {
	graph, vertexOf, err := metaGraph(t.Context(), ensembleOf("00022 0011?", 3, 2))
	must.Do(err)
	want := []partition.Link{{To: 2, Weight: 2. / 3}, {To: 3, Weight: 1. / 4}}
	if !slices.Equal(vertexOf, []int32{0, -1, 1, 2, 3}) || !slices.Equal(graph.Edges.Of(0), want) {
		t.Errorf("vertices %v, edges %v", vertexOf, graph.Edges)
	}
}

func TestAThinnedMetaGraphStaysSymmetric(t *testing.T) {
	runs, _ := noisyCopies(rand.New(rand.NewPCG(5, 5)), 400, 60, 10, 5, 0.1, 0.1)
	graph, _, err := metaGraph(t.Context(), givenOf(t, runs).Ensemble)
	must.Do(err)
	n := len(graph.Weights)
	mirrored := graph.Edges.Transposed(n)
	if sorted := mirrored.Transposed(n); len(sorted.Links) == 0 || !slices.Equal(sorted.Links, mirrored.Links) {
		t.Error("some edge differs between its two ends")
	}
}
