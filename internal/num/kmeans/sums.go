package kmeans

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/matrix"
)

// Clusters describes a partition in float64.
type Clusters struct {
	Centroids matrix.Dense[float64]
	Masses    []float64 // Σ weight
	Errors    []float64 // Σ weight · |x − centroid|²
}

// measure describes k clusters. A negative label is no cluster, and nil weights are all 1.
func measure(ctx context.Context, x matrix.Stream[float64], weights []float64, labels []int32, k int) (Clusters, error) {
	all, _, err := sumInSpans(ctx, x.Rows, x.Cols, k, func(joined, _ *clusterSums) func(lo, hi int) {
		blocks := x.Blocks(1)
		return func(lo, hi int) {
			blocks(lo, hi, func(first int, block matrix.Dense[float64]) { addRows(joined, block, labels[first:], weights, first) })
		}
	})
	return all.clusters(), err
}

// Means returns the weighted mean of each of k clusters. A negative label is no cluster.
func Means(points matrix.Dense[float32], weights []float64, labels []int32, k int) matrix.Dense[float32] {
	t := newClusterSums(k, points.Cols)
	addRows(t, points, labels, weights, 0)
	return matrix.Convert[float32](t.clusters().Centroids)
}

// sumInSpans lets each core add spans of the rows to two clusterSums, of rows that
// joined clusters and that left them, and adds up the spans in order.
func sumInSpans(ctx context.Context, rows, features, k int, start func(joined, left *clusterSums) func(lo, hi int)) (joined, left *clusterSums, err error) {
	size := (max(1<<18/features, 2*k, min(16*k, rows/8)) + lanes - 1) / lanes * lanes
	parts := (rows + size - 1) / size
	joined, left = newClusterSums(k, features), newClusterSums(k, features)
	turns := parallel.NewTurns(parts)
	return joined, left, parallel.With(ctx, parts, func() func(int) error {
		in, out := newClusterSums(k, features), newClusterSums(k, features)
		add := start(in, out)
		return func(part int) error {
			defer turns.End(part)
			add(part*size, min(rows, (part+1)*size))
			return turns.Take(ctx, part, func() error {
				joined.take(in, 1)
				left.take(out, 1)
				return nil
			})
		}
	})
}

// clusterSums sums each cluster's differences from an anchor, and their squares. The anchor is a member that is not
// much lighter than the rest, so that a large offset causes no cancellation (the shifted-data algorithm of Chan, Golub
// and LeVeque 1983).
type clusterSums struct {
	features        int
	anchors, sums   [][]float64 // nil until a cluster is used
	masses, squares []float64
}

func newClusterSums(k, features int) *clusterSums {
	return &clusterSums{features, make([][]float64, k), make([][]float64, k), make([]float64, k), make([]float64, k)}
}

// addRows takes rows first, first+1, … of those that have the weights.
func addRows[T float32 | float64](t *clusterSums, rows matrix.Dense[T], labels []int32, weights []float64, first int) {
	n := rows.Cols
	for i, c := range labels[:rows.Rows] {
		row, weight := rows.Data[i*n:][:n], matrix.WeightAt(weights, first+i)
		if c < 0 || weight == 0 {
			continue
		}
		if weight > 1024*t.masses[c] {
			anchorAt(t, int(c), row)
		}
		t.masses[c] += weight
		t.squares[c] += weight * addDifferences(t.sums[c], row, t.anchors[c], weight)
	}
}

// addDifferences adds weight · (row − anchor) to sums, and returns |row − anchor|².
func addDifferences[T float32 | float64](sums []float64, row []T, anchor []float64, weight float64) (square float64) {
	row, anchor = row[:len(sums)], anchor[:len(sums)]
	for j := range sums {
		d := float64(row[j]) - anchor[j]
		sums[j] += weight * d
		square += d * d
	}
	return square
}

// anchorAt restates a cluster's sums as differences from another point.
func anchorAt[T float32 | float64](t *clusterSums, c int, point []T) {
	if t.anchors[c] == nil {
		t.anchors[c], t.sums[c] = make([]float64, t.features), make([]float64, t.features)
	}
	anchor, sums, mass := t.anchors[c][:len(point)], t.sums[c][:len(point)], t.masses[c]
	if mass == 0 {
		for j, v := range point {
			anchor[j], sums[j] = float64(v), 0
		}
		t.squares[c] = 0
		return
	}
	squares := t.squares[c]
	for j, v := range point {
		shift := anchor[j] - float64(v)
		squares += shift * (2*sums[j] + mass*shift)
		anchor[j], sums[j] = float64(v), sums[j]+mass*shift
	}
	t.squares[c] = squares
}

// take empties other sums into these, or subtracts them if sign is -1.
func (t *clusterSums) take(other *clusterSums, sign float64) {
	for c, mass := range other.masses {
		if mass == 0 {
			continue
		}
		if mass > t.masses[c] {
			anchorAt(t, c, other.anchors[c])
		} else {
			anchorAt(other, c, t.anchors[c])
		}
		sums := t.sums[c]
		for j, sum := range other.sums[c] {
			sums[j] += sign * sum
		}
		t.masses[c] += sign * mass
		t.squares[c] += sign * other.squares[c]
		other.masses[c] = 0
	}
}

// remove takes out the rows that left, and reports whether enough remains of each
// cluster to have kept its digits.
func (t *clusterSums) remove(left *clusterSums) bool {
	const kept = 0x1p-16
	masses, squares := slices.Clone(t.masses), slices.Clone(t.squares)
	t.take(left, -1)
	for c, mass := range masses {
		if mass > 0 && !(t.masses[c] > kept*mass && t.squaredError(c) >= kept*squares[c]) {
			return false
		}
	}
	return true
}

func (t *clusterSums) squaredError(c int) float64 {
	squares := t.squares[c]
	for _, sum := range t.sums[c] {
		squares -= sum * (sum / t.masses[c])
	}
	if math.IsNaN(squares) {
		return math.Inf(1)
	}
	return max(squares, 0)
}

func (t *clusterSums) clusters() Clusters {
	k := len(t.masses)
	all := Clusters{matrix.New[float64](k, t.features), slices.Clone(t.masses), make([]float64, k)}
	for c, mass := range t.masses {
		if mass == 0 {
			continue
		}
		centroid := all.Centroids.Row(c)
		for j, sum := range t.sums[c] {
			centroid[j] = t.anchors[c][j] + sum/mass
		}
		all.Errors[c] = t.squaredError(c)
	}
	return all
}
