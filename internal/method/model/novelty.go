package model

import (
	"slices"

	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/matrix"
)

const (
	// solidShare of the mean base cluster's points, or of its weight, makes one solid.
	solidShare = 0.2
	// mostRemote keeps a point far from a cluster of equal points finite.
	mostRemote = 1e6
)

// remoteness is the way from a point to a solid centroid, in that centroid's
// radii. Outliers often get a centroid of their own, and then the way leads on
// from there: that is its detour.
func (r *Run) remoteness(label int32, squaredDistance float32) float32 {
	if way := matrix.Sqrt32(squaredDistance) + r.Detours[label]; way < mostRemote*r.Radii[label] {
		return way / r.Radii[label]
	} else if way > 0 {
		return mostRemote
	}
	return 0
}

// measure sets Radii and Detours from the drawn points. A radius is the mean
// distance of the members and of two average points, which steady a small cluster's.
func (r *Run) measure(labels []int32, errors []float32, weights []float64) {
	k := r.Centroids.Rows
	type tally struct{ points, weight, distance float64 }
	clusters, all := make([]tally, k), tally{}
	for i, label := range labels {
		c := &clusters[label]
		c.points, c.weight, c.distance = c.points+1, c.weight+weights[i], c.distance+float64(matrix.Sqrt32(errors[i]))
	}
	for _, c := range clusters {
		all = tally{all.points + c.points, all.weight + c.weight, all.distance + c.distance}
	}
	if all.distance == 0 { // every point is a centroid
		all.distance = all.points * r.leastGap()
	}
	r.Radii, r.Detours = make([]float32, k), make([]float32, k)
	var solid, stray []int32
	for i, c := range clusters {
		r.Radii[i] = float32((c.distance + 2*all.distance/all.points) / (c.points + 2))
		if max(c.points/all.points, c.weight/all.weight) >= solidShare/float64(k) {
			solid = append(solid, int32(i))
		} else {
			stray = append(stray, int32(i))
		}
	}
	nearest, gaps := make([]int32, len(stray)), make([]float32, len(stray))
	kmeans.Assign(kernel.NewTiles(r.Centroids.Select(stray)), r.Centroids.Select(solid), nearest, gaps)
	for i, c := range stray {
		r.Radii[c], r.Detours[c] = r.Radii[solid[nearest[i]]], matrix.Sqrt32(gaps[i])
	}
}

// leastGap returns the distance between the closest two centroids, or 0 if there is only one.
func (r *Run) leastGap() float64 {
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

// Fence returns the mean remoteness past which a point is an outlier, given that
// of the fitted points: far beyond the median, in steps of its gap to the ninth decile.
func Fence(remoteness []float32) float32 {
	const steps, least = 6, 2
	sorted := slices.Sorted(slices.Values(remoteness))
	median, decile := sorted[len(sorted)/2], sorted[len(sorted)*9/10]
	return max(median+float32(steps*(decile-median)), least*max(median, 1))
}
