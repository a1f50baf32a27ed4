package model

import (
	"slices"

	"github.com/concord/concord/internal/num/matrix"
)

// Moved returns the run in another space, to which move takes its centroids, and where distances shrink by a factor.
func (r Run) Moved(move func(matrix.Dense[float32]) matrix.Dense[float32], shrink float32) Run {
	return Run{Centroids: move(r.Centroids), Radii: scaled(r.Radii, shrink), Detours: scaled(r.Detours, shrink)}
}

// Within returns the run for points that have only the given features, which ascend. Distances over p of
// its P features are taken to shrink by √(p/P). It reports false if the run sees none of them.
func (r Run) Within(features []int32) (Run, bool) {
	var columns, places []int32
	for column := range int32(r.Centroids.Cols) {
		feature := column
		if r.Features != nil {
			feature = r.Features[column]
		}
		if place, found := slices.BinarySearch(features, feature); found {
			columns, places = append(columns, column), append(places, int32(place))
		}
	}
	shrink := matrix.Sqrt32(float32(len(columns)) / float32(r.Centroids.Cols))
	within := r.Moved(func(centroids matrix.Dense[float32]) matrix.Dense[float32] { return centroids.SelectColumns(columns) }, shrink)
	if r.Features != nil {
		within.Features = places
	}
	return within, len(columns) > 0
}

func scaled(values []float32, factor float32) []float32 {
	products := make([]float32, len(values))
	for i, value := range values {
		products[i] = value * factor
	}
	return products
}
