package kmeans

import (
	"context"
	"math"

	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/parallel"
)

// Clusters describes a partition in float64.
type Clusters struct {
	Centroids matrix.Dense[float64]
	Masses    []float64 // Σ weight
	Errors    []float64 // Σ weight · |x − centroid|²
}

// measure describes k clusters. A negative label is no cluster, and nil weights are all 1.
func measure(ctx context.Context, x matrix.Stream[float64], weights []float64, labels []int32, k int) (Clusters, error) {
	return measureWith(ctx, x, weights, labels, k, func() labeller { return func(int, matrix.Dense[float64]) {} })
}

// labeller sets the labels of a block of rows. It is for one goroutine.
type labeller func(first int, block matrix.Dense[float64])

// measureWith is measure in the same pass as the labelling, on all cores.
func measureWith(ctx context.Context, x matrix.Stream[float64], weights []float64, labels []int32, k int, newLabeller func() labeller) (Clusters, error) {
	size := max(4*k, lanes, 1<<18/x.Cols)
	parts := (x.Rows + size - 1) / size
	all, turns := newTally(k, x.Cols), parallel.NewTurns(parts)
	err := parallel.With(ctx, parts, func() func(int) error {
		own, label := newTally(k, x.Cols), newLabeller()
		return func(part int) error {
			defer turns.End(part)
			clear(own.masses)
			x.Blocks(part*size, min(x.Rows, (part+1)*size), lanes, func(first int, block matrix.Dense[float64]) {
				label(first, block)
				own.add(block, labels[first:], weights[min(first, len(weights)):])
			})
			return turns.Take(ctx, part, func() error { all.merge(own); return nil })
		}
	})
	return all.clusters(), err
}

// tally sums each cluster's differences from an anchor, which is a member that
// is not much lighter than the rest, so that a large offset costs no digits.
type tally struct {
	anchors, sums   matrix.Dense[float64]
	masses, squares []float64
}

func newTally(k, features int) *tally {
	return &tally{matrix.New[float64](k, features), matrix.New[float64](k, features), make([]float64, k), make([]float64, k)}
}

// add takes rows with their labels, and their weights unless there are none.
func (t *tally) add(rows matrix.Dense[float64], labels []int32, weights []float64) {
	n := rows.Cols
	for i, label := range labels[:rows.Rows] {
		c, row, weight := int(label), rows.Data[i*n:][:n], weightOf(weights, i)
		if c < 0 || weight == 0 {
			continue
		}
		if weight > 1024*t.masses[c] {
			t.anchor(c, row)
		}
		t.masses[c] += weight
		t.squares[c] += weight * addDifferences(t.sums.Data[c*n:][:n], row, t.anchors.Data[c*n:], weight)
	}
}

// addDifferences adds weight · (row − anchor) to sums, and returns |row − anchor|².
func addDifferences(sums, row, anchor []float64, weight float64) (square float64) {
	row, anchor = row[:len(sums)], anchor[:len(sums)]
	for j := range sums {
		d := row[j] - anchor[j]
		sums[j] += weight * d
		square += d * d
	}
	return square
}

// anchor restates a cluster's sums as differences from another point.
func (t *tally) anchor(c int, point []float64) {
	anchor, sums, mass := t.anchors.Row(c), t.sums.Row(c), t.masses[c]
	if mass == 0 {
		clear(sums)
		t.squares[c] = 0
	} else {
		for j, v := range point {
			shift := anchor[j] - v
			t.squares[c] += shift * (2*sums[j] + mass*shift)
			sums[j] += mass * shift
		}
	}
	copy(anchor, point)
}

// merge adds another tally, which it changes.
func (t *tally) merge(other *tally) {
	for c, mass := range other.masses {
		if mass == 0 {
			continue
		}
		if mass > t.masses[c] {
			t.anchor(c, other.anchors.Row(c))
		} else {
			other.anchor(c, t.anchors.Row(c))
		}
		sums := t.sums.Row(c)
		for j, sum := range other.sums.Row(c) {
			sums[j] += sum
		}
		t.masses[c], t.squares[c] = t.masses[c]+mass, t.squares[c]+other.squares[c]
	}
}

// clusters uses up the tally.
func (t *tally) clusters() Clusters {
	for c, mass := range t.masses {
		if mass == 0 {
			continue
		}
		centroid := t.anchors.Row(c)
		for j, sum := range t.sums.Row(c) {
			centroid[j] += sum / mass
			t.squares[c] -= sum * (sum / mass)
		}
		if t.squares[c] = max(t.squares[c], 0); math.IsNaN(t.squares[c]) {
			t.squares[c] = math.Inf(1)
		}
	}
	return Clusters{t.anchors, t.masses, t.squares}
}

func weightOf(weights []float64, i int) float64 {
	if len(weights) == 0 {
		return 1
	}
	return weights[i]
}
