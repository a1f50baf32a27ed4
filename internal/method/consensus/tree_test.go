package consensus

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/hierarchy/hierarchytest"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/testenv/must"
)

// tiedEnsemble has few runs, so that its co-associations are full of ties, and
// often falls into unconnected parts.
func tiedEnsemble(r *rand.Rand, items int, gaps bool) (*Ensemble, matrix.Dense[float32]) {
	runs, spread := 1+r.IntN(6), 1+r.IntN(4)
	e := &Ensemble{Labels: matrix.New[uint16](items, runs), Clusters: slices.Repeat([]int{40}, runs), Pairwise: r.IntN(2) == 0}
	points := matrix.New[float32](items, 1)
	for i := range items {
		home := 3 * r.IntN(10)
		points.Data[i] = float32(home) + r.Float32()
		e.Weights = append(e.Weights, float64(1+r.IntN(3)))
		for run := range runs {
			if e.Labels.Row(i)[run] = uint16(home + r.IntN(spread)); gaps && r.IntN(4) == 0 {
				e.Labels.Row(i)[run] = Missing
			}
		}
	}
	return e, points
}

// plainCoassociation is the definition; weights, by base cluster, may be nil.
func plainCoassociation(e *Ensemble, weights []float64, i, j int) float64 {
	var together, both float64
	for run, a := range e.Labels.Row(i) {
		b := e.Labels.Row(j)[run]
		if a == Missing || b == Missing {
			continue
		}
		if both++; a == b && weights == nil {
			together++
		} else if a == b {
			together += weights[e.Offsets()[run]+int(a)]
		}
	}
	if !e.Pairwise {
		both = float64(e.Runs())
	}
	return together / max(both, 1)
}

func plainDistances(e *Ensemble, weights []float64) distance.Matrix[float64] {
	d := distance.NewMatrix[float64](e.Items())
	for i := range d.N {
		for j := i + 1; j < d.N; j++ {
			d.Cells[d.Index(i, j)] = 1 - plainCoassociation(e, weights, i, j)
		}
	}
	return d
}

func TestEveryMergeJoinsAClosestPair(t *testing.T) {
	for trial := range 48 {
		r := rand.New(rand.NewPCG(uint64(trial), 7))
		items := 1 + r.IntN(50)
		if trial%12 < 2 {
			items += tileItems
		}
		e, points := tiedEnsemble(r, items, trial%2 == 0)
		if trial%3 == 0 {
			points = matrix.Dense[float32]{}
		}
		for _, method := range []*hierarchy.Method{hierarchy.Average, hierarchy.Single, hierarchy.Complete, hierarchy.Ward} {
			tree := must.Get(Link(t.Context(), e, points, method))
			if err := hierarchytest.Replay(tree, plainDistances(e, nil), method, e.Weights, 1e-5); err != nil {
				t.Fatalf("trial %d, %s: %v", trial, method.Name, err)
			}
		}
	}
}

func TestWeightedMergesJoinAClosestPair(t *testing.T) {
	for trial := range 20 {
		r := rand.New(rand.NewPCG(uint64(trial), 8))
		e, points := tiedEnsemble(r, 1+r.IntN(60), trial%2 == 0)
		e.Pairwise = false
		weights := make([]float64, e.Offsets()[e.Runs()])
		for base := range weights {
			weights[base] = float64(1+r.IntN(4)) / 4
		}
		tree := must.Get(LinkWeighted(t.Context(), e, points, weights))
		if err := hierarchytest.Replay(tree, plainDistances(e, weights), hierarchy.Average, e.Weights, 1e-5); err != nil {
			t.Fatalf("trial %d: %v", trial, err)
		}
	}
}

func TestRowsFollowTheDefinition(t *testing.T) {
	for trial := range 8 {
		r := rand.New(rand.NewPCG(uint64(trial), 9))
		e, _ := tiedEnsemble(r, 100+r.IntN(200), trial%2 == 0)
		c, row := NewCoassociation(e), make([]float32, e.Items())
		for i := range e.Items() {
			c.Row(row, i)
			for j, got := range row {
				if want := float32(plainCoassociation(e, nil, i, j)); (i == j && got != 1) || (i != j && got != want) {
					t.Fatalf("trial %d: pair (%d, %d) has %g, want %g", trial, i, j, got, want)
				}
			}
		}
	}
}

func TestCombineGivesExactlyK(t *testing.T) {
	for trial := range 60 {
		r := rand.New(rand.NewPCG(uint64(trial), 10))
		e, points := tiedEnsemble(r, 1+r.IntN(80), trial%2 == 0)
		p := Problem{Ensemble: e, Points: points, K: 1 + r.IntN(e.Items())}
		for _, method := range Methods() {
			if method.Linkage == nil {
				continue
			}
			result := must.Get(Combine(t.Context(), p, method, 20+r.IntN(80), e))
			if used := slices.Compact(slices.Sorted(slices.Values(result.Labels))); len(used) != p.K || used[0] != 0 {
				t.Fatalf("trial %d, %s: clusters %v, want %d of them", trial, method.Name, used, p.K)
			}
		}
	}
}
