package consensus

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/method/spectral"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
)

// spectralCut approximates the least normalised cut of the graph that joins each
// item to its base clusters (Fern and Brodley 2004): it places the items by the k
// leading eigenvectors, on the unit sphere, and runs K-means there.
//
// Every unconnected component takes up an eigenvector. So stray ones are set aside, and
// if k or more remain, the eigenvectors say nothing and average linkage decides.
func spectralCut(ctx context.Context, p Problem) (Partition, error) {
	kept, unconnected := p.largeComponents()
	if unconnected >= p.K || len(kept) < p.K {
		return linkageMethod(hierarchy.Average, false).partition(ctx, p)
	}
	e := p.rows(kept)
	embedding, err := spectral.Embed(ctx, spectral.Graph{Members: e.Members(), Sets: e.memberships(), Weights: e.Weights}, p.K, p.Seed)
	if err != nil {
		return Partition{}, err
	}
	found, err := bestKMeans(ctx, onSphere(embedding), e.Weights, p.K, p.Seed)
	labels := slices.Repeat([]int32{Aside}, p.Items())
	for i, label := range found {
		labels[kept[i]] = label
	}
	return Partition{Labels: labels}, err
}

// largeComponents returns the items of the connected components that are not tiny, and
// the number of those components.
func (p Problem) largeComponents() (kept []int32, count int) {
	const minItems = 20
	offsets := p.Offsets()
	firsts := slices.Repeat([]int{-1}, offsets[p.Runs()])
	of, roots := components(p.Items(), func(yield func(hierarchy.Edge) bool) {
		p.each(offsets, func(item, base int) {
			if firsts[base] < 0 {
				firsts[base] = item
			}
			yield(hierarchy.Edge{A: firsts[base], B: item})
		})
	})
	floor, totals := p.MinSize, matrix.SumsBy(of, p.Weights, len(roots))
	if floor == 0 {
		floor = min(p.Floor(), minItems*slices.Min(p.Weights))
	}
	for i, component := range of {
		if totals[component] >= floor {
			kept = append(kept, int32(i))
			if roots[component] == i {
				count++
			}
		}
	}
	return kept, count
}

// rows returns the ensemble of the given items.
func (e *Ensemble) rows(items []int32) *Ensemble {
	return &Ensemble{Labels: e.Labels.Select(items), Clusters: e.Clusters, Weights: matrix.Pick(e.Weights, items), Pairwise: e.Pairwise}
}

// memberships lists the base clusters of each item.
func (e *Ensemble) memberships() numbering.Members {
	m := numbering.Members{Items: make([]int32, 0, len(e.Labels.Data)), Starts: make([]int, e.Items()+1)}
	e.each(e.Offsets(), func(item, base int) {
		m.Items = append(m.Items, int32(base))
		m.Starts[item+1]++
	})
	for item := range e.Items() {
		m.Starts[item+1] += m.Starts[item]
	}
	return m
}

// onSphere scales each vector by the root of its eigenvalue, which silences those
// that the ensemble does not determine, and then each item to unit length.
func onSphere(e spectral.Embedding) matrix.Dense[float32] {
	scales := make([]float32, len(e.Values))
	for j, value := range e.Values {
		scales[j] = float32(math.Sqrt(max(value, 1e-6)))
	}
	for i := range e.Vectors.Rows {
		row, square := e.Vectors.Row(i), 1e-60
		for j := range row {
			row[j] *= scales[j]
			square += float64(float64(row[j]) * float64(row[j]))
		}
		for j, inverse := 0, 1/math.Sqrt(square); j < len(row); j++ {
			row[j] = float32(float64(row[j]) * inverse)
		}
	}
	return e.Vectors
}

// bestKMeans returns the labels with the least squared error from a few starts.
func bestKMeans(ctx context.Context, points matrix.Dense[float32], weights []float64, k int, seed uint64) ([]int32, error) {
	const steps = 30
	starts := max(2, min(12, 1<<27/(len(points.Data)*k)))
	labels, errors := make([][]int32, starts), make([]float64, starts)
	err := parallel.Try(ctx, starts, func(start int) error {
		var solver kmeans.Solver
		solver.Load(points, nil, weights)
		solver.Seed(k, random.New(seed, "spectral start", start))
		err := solver.Refine(ctx, steps)
		labels[start] = solver.Labels()
		errors[start] = solver.SquaredError()
		return err
	})
	return labels[slices.Index(errors, slices.Min(errors))], err
}
