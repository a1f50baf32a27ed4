package model

import (
	"slices"

	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/matrix"
)

const (
	// A base cluster is large if it has largeShare of the mean base cluster's points, or of its weight.
	largeShare = 0.2
	// maxRemoteness keeps the remoteness finite where a radius is 0.
	maxRemoteness = 1e6
)

// fullDistance is the distance to a centroid before projection: √(the squared distance after it + the row's residual).
func fullDistance(squaredDistance float32, residuals []float32, row int32) float32 {
	if residuals != nil {
		squaredDistance += residuals[row]
	}
	return matrix.Sqrt32(squaredDistance)
}

// remoteness is (the distance to the point's centroid + the centroid's detour) / its radius. Outliers often get
// a small base cluster of their own. Its detour is the distance to the nearest large one, whose radius it takes.
func (r *Run) remoteness(label int32, distance float32) float32 {
	distance += r.Detours[label]
	if distance < maxRemoteness*r.Radii[label] {
		return distance / r.Radii[label]
	}
	if distance > 0 {
		return maxRemoteness
	}
	return 0
}

// measure sets Radii and Detours from the drawn points. The radius of a cluster of n points is (the sum of their
// distances to the centroid + 2·the mean distance in all clusters) / (n + 2), which steadies small clusters.
func (r *Run) measure(labels []int32, distances []float32, weights []float64) {
	k := r.Centroids.Rows
	type tally struct{ points, weight, distance float64 }
	clusters, all := make([]tally, k), tally{}
	for i, label := range labels {
		c := &clusters[label]
		c.points++
		c.weight += weights[i]
		c.distance += float64(distances[i])
	}
	for _, c := range clusters {
		all = tally{all.points + c.points, all.weight + c.weight, all.distance + c.distance}
	}
	if all.distance == 0 { // every point is a centroid
		all.distance = all.points * r.minGap()
	}
	r.Radii, r.Detours = make([]float32, k), make([]float32, k)
	var large, small []int32
	for i, c := range clusters {
		r.Radii[i] = float32((c.distance + 2*all.distance/all.points) / (c.points + 2))
		if max(c.points/all.points, c.weight/all.weight) >= largeShare/float64(k) {
			large = append(large, int32(i))
		} else {
			small = append(small, int32(i))
		}
	}
	nearest, gaps := make([]int32, len(small)), make([]float32, len(small))
	kmeans.Assign(kernel.NewTiles(r.Centroids.Select(small)), r.Centroids.Select(large), nearest, gaps)
	for i, c := range small {
		r.Radii[c], r.Detours[c] = r.Radii[large[nearest[i]]], matrix.Sqrt32(gaps[i])
	}
}

// minGap returns the distance between the closest two centroids, or 0 if there is only one.
func (r *Run) minGap() float64 {
	tiles, row := kernel.NewTiles(r.Centroids), matrix.New[float32](1, r.Centroids.Rows)
	var least float32
	for c := 1; c < r.Centroids.Rows; c++ {
		kernel.SquaredDistances(row, r.Centroids.Span(c, c+1), tiles)
		if gap := slices.Min(row.Data[:c]); c == 1 || gap < least {
			least = gap
		}
	}
	return float64(matrix.Sqrt32(least))
}
