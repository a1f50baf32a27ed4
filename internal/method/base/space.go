// Package base clusters one draw of the items, by K-means, a hierarchy or PAM.
package base

import (
	"context"

	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/matrix"
)

// Space is where items lie. K-means needs Points. The other bases need
// Observations to draw features, and else Distances.
type Space struct {
	Points matrix.Dense[float32]
	// Centre, if set, is that of the sphere on which a metric of angles put the Points.
	Centre []float64

	Observations matrix.Dense[float64]
	Metric       distance.Metric
	Distances    distance.Matrix[float64]
}

// Items is distinct items.
type Items struct {
	Space
	Weights []float64 // with those of their copies
	Copies  []float64 // how many rows each stands for
	Odds    []float64 // of being drawn; nil if they are equal
}

// OddsOf returns the Odds of some items.
func (i Items) OddsOf(some []int32) []float64 {
	if i.Odds == nil {
		return nil
	}
	return matrix.Pick(i.Odds, some)
}

// Features returns how many features there are to draw from.
func (s Space) Features() int { return max(s.Points.Cols, s.Observations.Cols) }

// Select returns a copy that has only the given items, in the order given.
func (s Space) Select(items []int32) Space {
	if s.Points.Rows > 0 {
		s.Points = s.Points.Select(items)
	}
	if s.Observations.Rows > 0 {
		s.Observations = s.Observations.Select(items)
	}
	if s.Distances.N > 0 {
		s.Distances = s.Distances.Select(items)
	}
	return s
}

// Measure returns the distances on some features or, for nil, on all. The caller must not change them.
func (s Space) Measure(ctx context.Context, features []int32) (distance.Matrix[float64], error) {
	x, metric := s.Observations, s.Metric
	switch {
	case features == nil && s.Distances.N > 0:
		return s.Distances, nil
	case s.Points.Rows > 0:
		x, metric = matrix.Convert[float64](s.Points), distance.Metric{}
	}
	if features != nil {
		x = x.SelectColumns(features)
		if all := metric.Categorical; all != nil {
			metric.Categorical = matrix.Pick(all, features)
		}
	}
	return distance.Condensed(ctx, x, metric)
}
