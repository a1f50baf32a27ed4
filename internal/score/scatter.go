package score

import (
	"context"
	"math"

	"github.com/concord/concord/internal/distance"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/parallel"
)

// Scatter describes how the clusters that have items lie about their centroids.
type Scatter struct {
	centroids matrix.Dense[float64] // measured from the first labelled item, to spare digits
	sizes     []float64
	errors    []float64 // Σ‖x − centroid‖²
	radii     []float64 // the mean of ‖x − centroid‖
}

// NewScatter measures the labelled rows of x.
func NewScatter[T distance.Float](ctx context.Context, x matrix.Dense[T], clustering Clustering) (*Scatter, error) {
	members, weights := clustering.members(), clustering.Weights
	k := members.Len()
	s := &Scatter{matrix.New[float64](k, x.Cols), make([]float64, k), make([]float64, k), make([]float64, k)}
	return s, parallel.For(ctx, k, func(c int) {
		// From one of its own items, the centroid of copies is exact.
		origin, centroid := x.Row(int(members.Of(c)[0])), make([]float64, x.Cols)
		var size, squares, lengths float64
		for _, i := range members.Of(c) {
			weight := weightOf(weights, int(i))
			size += weight
			for j, value := range x.Row(int(i)) {
				centroid[j] += float64(weight * (float64(value) - float64(origin[j])))
			}
		}
		for j := range centroid {
			centroid[j] /= size
		}
		for _, i := range members.Of(c) {
			square := 0.0
			for j, value := range x.Row(int(i)) {
				offset := float64(value) - float64(origin[j]) - centroid[j]
				square += float64(offset * offset)
			}
			weight := weightOf(weights, int(i))
			squares, lengths = squares+float64(weight*square), lengths+float64(weight*math.Sqrt(square))
		}
		for j, first := range x.Row(int(members.Items[0])) {
			s.centroids.Row(c)[j] = float64(origin[j]) - float64(first) + centroid[j]
		}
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
