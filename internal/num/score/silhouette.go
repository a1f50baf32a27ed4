package score

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
)

// Silhouette is the mean of (b − a) / max(a, b) (Rousseeuw 1987), where a is an
// item's mean distance to the rest of its cluster and b that to the nearest other
// cluster. An item that is alone scores 0. The clustering must be Comparable.
// No distance is read twice, and they are kept only if that takes less memory than the data.
func Silhouette(ctx context.Context, source distance.Source, c Clustering) (float64, error) {
	members := c.members()
	s := newPairSums(members, c.Weights)
	if err := s.measure(ctx, source, members.Items); err != nil {
		return 0, err
	}
	sum := 0.0
	for i, weight := range s.weights {
		others, b := s.sizes[s.cluster[i]]-min(1, weight), s.nearest[i]
		if a := s.own[i] / others; others > 0 && a != b {
			sum += weight * (b - a) / max(a, b)
		}
	}
	return sum / matrix.Sum(s.sizes), nil
}

// pairSums is what the silhouette needs to know of the items, in the order of their clusters.
type pairSums struct {
	cluster []int32 // of each item
	weights []float64
	ends    []int // of each cluster
	sizes   []float64
	own     []float64 // the sum of the distances to the item's own cluster
	nearest []float64 // the least mean distance to another cluster so far
	down    []float64 // in a sweep, each column's sum over the rows of the present cluster
}

func newPairSums(members numbering.Members, weights []float64) *pairSums {
	n := len(members.Items)
	s := &pairSums{ends: members.Starts[1:], own: make([]float64, n), nearest: slices.Repeat([]float64{math.Inf(1)}, n), down: make([]float64, n)}
	for c := range members.Len() {
		size := 0.0
		for _, item := range members.Of(c) {
			s.cluster, s.weights = append(s.cluster, int32(c)), append(s.weights, matrix.WeightAt(weights, int(item)))
			size += matrix.WeightAt(weights, int(item))
		}
		s.sizes = append(s.sizes, size)
	}
	return s
}

// measure finds the sums in the quickest way that the source allows.
func (s *pairSums) measure(ctx context.Context, source distance.Source, items []int32) (err error) {
	if _, computed := source.(*distance.Points); !computed && 4*len(s.sizes) <= source.Len() { // else the sums outweigh a copy
		return s.fromMatrix(ctx, source, items)
	}
	source = distance.Select(source, items)
	if x, ok := distance.SquaredCoordinates(source); ok {
		return s.fromCentroids(ctx, x)
	}
	if source, err = distance.SinglePrecision(ctx, source); err != nil {
		return err
	}
	return s.sweep(ctx, source)
}
