package kmeans

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
)

// Isodata changes the clusters between fits, after Ball and Hall (1965). A limit of 0 is off.
type Isodata struct {
	SplitAbove      float64 // a cluster's largest standard deviation in a feature
	MergeBelow      float64 // the distance between two centroids
	MinWeight       float64 // of a cluster
	OutlierDistance float64 // from a point to its nearest centroid
}

const (
	// MaxClusters bounds k, and what splitting may make of it.
	MaxClusters = 1 << 16
	// Splits end first, since they and the rules that undo them can take turns for ever.
	splittingRounds, maxRounds = 30, 200
)

// adjust applies one rule after each fit, until none applies.
func (f *fitter) adjust(ctx context.Context, rules Isodata, fit *attempt) error {
	all := kernel.NewTiles(f.points.Select(f.rows))
	labels, errors := make([]int32, len(f.rows)), make([]float32, len(f.rows))
	inside, trimming := matrix.Count(len(f.rows)), false
	for round := range maxRounds {
		s := &f.solver
		clusters := f.describe(fit.centroids, fit.labels)
		next, changed := clusters.merge(rules.MergeBelow)
		if !changed && round < splittingRounds {
			next, changed = clusters.split(rules)
		}
		// Removal waits for the clusters to settle, or one yet to be split would be lost whole.
		trimming = trimming || !changed
		if !changed {
			next, changed = clusters.dissolve(rules.MinWeight)
		}
		if next.Rows > MaxClusters {
			return fault.TooLargef("splitting makes over %d clusters: raise --split-above", MaxClusters)
		}
		if trimming && rules.OutlierDistance > 0 {
			Assign(all, next, labels, errors)
			within := slices.DeleteFunc(matrix.Count(len(f.rows)), func(i int32) bool { return math.Sqrt(float64(errors[i])) > rules.OutlierDistance })
			inside, changed = within, changed || !slices.Equal(within, inside)
		}
		if len(inside) == 0 {
			return fault.Invalidf("no item lies within --outlier-distance of a centroid")
		}
		if !changed {
			break
		}
		s.Load(f.points, matrix.Pick(f.rows, inside), matrix.Pick(f.weights, inside))
		s.Start(next)
		refit, err := f.converge(ctx)
		if err != nil {
			return err
		}
		refit.steps += fit.steps
		*fit = refit
		fit.labels = slices.Repeat([]int32{-1}, len(f.rows))
		for i, point := range inside {
			fit.labels[point] = refit.labels[i]
		}
	}
	return nil
}

// shapes is what the rules look at. Each rule returns new centroids, or else these and false.
type shapes struct {
	centroids  matrix.Dense[float32]
	weights    []float64
	widest     []int     // the feature of largest standard deviation
	deviations []float64 // in that feature
}

func (f *fitter) describe(centroids matrix.Dense[float32], labels []int32) shapes {
	k := centroids.Rows
	s := shapes{centroids, make([]float64, k), make([]int, k), make([]float64, k)}
	members, squares := numbering.Group(labels, k), make([]float64, centroids.Cols)
	for c := range k {
		clear(squares)
		for _, i := range members.Of(c) {
			s.weights[c] += f.weights[i]
			for j, v := range f.points.Row(int(f.rows[i])) {
				gap := float64(v) - float64(centroids.Row(c)[j])
				squares[j] += float64(f.weights[i] * gap * gap)
			}
		}
		if most := slices.Max(squares); most > 0 {
			s.widest[c], s.deviations[c] = slices.Index(squares, most), math.Sqrt(most/s.weights[c])
		}
	}
	return s
}

// dissolve drops the empty clusters and the lighter half of those under least,
// whose points may well lift the others. The heaviest cluster always stays.
func (s shapes) dissolve(least float64) (matrix.Dense[float32], bool) {
	order := matrix.Count(len(s.weights))
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(s.weights[a], s.weights[b]) })
	light := 0
	for light < len(order)-1 && (s.weights[order[light]] < least || s.weights[order[light]] == 0) {
		light++
	}
	kept := order[(light+1)/2:]
	slices.Sort(kept)
	return s.centroids.Select(kept), light > 0
}

// merge joins, at their weighted mean, clusters that are each other's nearest and under limit apart.
func (s shapes) merge(limit float64) (matrix.Dense[float32], bool) {
	k := s.centroids.Rows
	if limit == 0 {
		return s.centroids, false
	}
	partners, tiles, squares := make([]int, k), kernel.NewTiles(s.centroids), matrix.New[float32](1, k)
	for c := range k {
		kernel.SquaredDistances(squares, s.centroids.Span(c, c+1), tiles)
		squares.Data[c] = float32(math.Inf(1))
		partners[c] = kernel.ArgMin(squares.Data)
		if partners[c] < 0 || float64(squares.Data[partners[c]]) >= limit*limit {
			partners[c] = c
		}
	}
	merged := matrix.Dense[float32]{Cols: s.centroids.Cols}
	for c, partner := range partners {
		if partners[partner] != c {
			partner = c
		}
		if partner < c {
			continue
		}
		share := float32(s.weights[partner] / max(s.weights[c]+s.weights[partner], math.SmallestNonzeroFloat64))
		for j, v := range s.centroids.Row(c) {
			merged.Data = append(merged.Data, v+float32(share*(s.centroids.Row(partner)[j]-v)))
		}
		merged.Rows++
	}
	return merged, merged.Rows < k
}

// split replaces each cluster that is too wide by two, a standard deviation to
// either side, unless they would be too near or too light to last.
func (s shapes) split(rules Isodata) (matrix.Dense[float32], bool) {
	halves := matrix.Dense[float32]{Rows: s.centroids.Rows, Cols: s.centroids.Cols, Data: slices.Clone(s.centroids.Data)}
	for c, deviation := range s.deviations {
		if rules.SplitAbove == 0 || deviation <= rules.SplitAbove || 2*deviation < rules.MergeBelow || s.weights[c] < 2*rules.MinWeight {
			continue
		}
		halves.Data, halves.Rows = append(halves.Data, s.centroids.Row(c)...), halves.Rows+1
		halves.Row(c)[s.widest[c]] -= float32(deviation)
		halves.Row(halves.Rows - 1)[s.widest[c]] += float32(deviation)
	}
	return halves, halves.Rows > s.centroids.Rows
}
