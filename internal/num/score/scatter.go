package score

import (
	"context"
	"math"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/matrix"
)

// Scatter describes how the clusters that have items lie about their centroids.
type Scatter struct {
	origin    []float64 // the first labelled item, from which the centroids are measured to spare digits
	centroids matrix.Dense[float64]
	sizes     []float64
	errors    []float64 // Σ‖x − centroid‖²
	radii     []float64 // the mean of ‖x − centroid‖
}

// NewScatter measures the labelled rows of x.
func NewScatter(ctx context.Context, x matrix.Stream[float64], clustering Clustering) (*Scatter, error) {
	members, weights := clustering.members(), clustering.Weights
	k := members.Len()
	s := &Scatter{make([]float64, x.Cols), matrix.New[float64](k, x.Cols), make([]float64, k), make([]float64, k), make([]float64, k)}
	if k > 0 {
		x.Read(matrix.Dense[float64]{Rows: 1, Cols: x.Cols, Data: s.origin}, int(members.Items[0]))
	}
	measure := denseCluster
	if distance.MostlyZeros(x) {
		measure = sparseCluster
	}
	return s, parallel.For(ctx, k, func(c int) {
		// From one of its own items, the centroid of copies is exact.
		items, first, centroid := members.Of(c), matrix.New[float64](1, x.Cols), s.centroids.Row(c)
		x.Read(first, int(items[0]))
		var size, squares, lengths float64
		for _, item := range items {
			size += matrix.WeightAt(weights, int(item))
		}
		measure(cluster{x, items, weights, size, first.Data, centroid}, func(square, weight float64) {
			squares, lengths = squares+float64(weight*square), lengths+float64(weight*math.Sqrt(square))
		})
		addOffsets(centroid, first.Data, s.origin, 1)
		s.sizes[c], s.errors[c], s.radii[c] = size, squares, lengths/size
	})
}

// SquaredError is the sum of the squared distances from the items to their centroids.
func (s *Scatter) SquaredError() float64 { return matrix.Sum(s.errors) }

// CalinskiHarabasz is (B/(k−1)) / (W/(n−k)), where W is the squared error and B
// is Σ size·‖centroid − grand mean‖². As in scikit-learn, it is 1 when W is 0.
func (s *Scatter) CalinskiHarabasz() float64 {
	n, k, within := matrix.Sum(s.sizes), float64(len(s.sizes)), s.SquaredError()
	if within == 0 {
		return 1
	}
	mean, between := make([]float64, s.centroids.Cols), 0.0
	for c, size := range s.sizes {
		for j, value := range s.centroids.Row(c) {
			mean[j] += value * size / n
		}
	}
	for c, size := range s.sizes {
		for j, value := range s.centroids.Row(c) {
			between += float64(size * (value - mean[j]) * (value - mean[j]))
		}
	}
	return min(between/within*(n-k)/(k-1), math.MaxFloat64)
}

// DaviesBouldin is the mean over clusters i of the largest (rᵢ + rⱼ) / ‖cᵢ − cⱼ‖,
// for radii r and centroids c. As in scikit-learn, equal centroids are passed over.
func (s *Scatter) DaviesBouldin(ctx context.Context) (float64, error) {
	centroids, err := distance.Measure(ctx, s.centroids, distance.Metric{})
	if err != nil {
		return 0, err
	}
	worst := make([]float64, len(s.sizes))
	err = distance.Sweep(ctx, centroids, distance.TileRows, func(scanner *distance.Scanner, rows distance.Span) {
		scanner.Scan(rows, distance.Span{Hi: len(worst)}, func(i, j int, d []float64) {
			for at, apart := range d {
				if apart > 0 {
					worst[i] = max(worst[i], (s.radii[i]+s.radii[j+at])/apart)
				}
			}
		})
	})
	return matrix.Sum(worst) / float64(len(worst)), err
}
