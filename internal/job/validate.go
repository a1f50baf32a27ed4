package job

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/distance"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/score"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// validationSample is the most items in the silhouette that a job adds to its summary.
const validationSample = 10_000

// validate scores the labels, from 0, of a job's prepared points.
func validate[T distance.Float](ctx context.Context, x matrix.Dense[T], labels []int32, weights []float64, seed uint64) (*concordv1.Validation, error) {
	c := score.Clustering{Labels: labels, Weights: weights}
	v, err := validateDistances(ctx, c, validationSample, seed, func(items []int32) (distance.Source, error) {
		rows := matrix.New[float64](len(items), x.Cols)
		for i, value := range x.Select(items).Data {
			rows.Data[i] = float64(value)
		}
		return distance.Measure(ctx, rows, distance.Metric{})
	})
	if err != nil {
		return nil, err
	}
	return v, addScatter(ctx, v, x, c)
}

// validateDistances finds the silhouette, of at most limit items.
func validateDistances(ctx context.Context, c score.Clustering, limit int, seed uint64, among score.Selector) (*concordv1.Validation, error) {
	v, sample := &concordv1.Validation{}, c.Sample(limit, seed)
	if !sample.Comparable() {
		return v, nil
	}
	if !slices.Equal(sample.Labels, c.Labels) {
		v.SilhouetteItems = new(int32(limit))
	}
	silhouette, err := score.Silhouette(ctx, among, sample)
	v.Silhouette = &silhouette
	return v, err
}

// addScatter adds the indices that need centroids.
func addScatter[T distance.Float](ctx context.Context, v *concordv1.Validation, x matrix.Dense[T], c score.Clustering) error {
	scatter, err := score.NewScatter(ctx, x, c)
	if err != nil {
		return err
	}
	if v.Sse = new(scatter.SquaredError()); !c.Comparable() {
		return nil
	}
	daviesBouldin, err := scatter.DaviesBouldin(ctx)
	v.CalinskiHarabasz, v.DaviesBouldin = new(scatter.CalinskiHarabasz()), &daviesBouldin
	return err
}
