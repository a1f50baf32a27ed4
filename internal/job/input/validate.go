package input

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/score"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// ValidationSample is the most items in the silhouette that a job adds to its summary.
const ValidationSample = 10_000

// Validate scores a clustering of a job's prepared points.
func Validate(ctx context.Context, x matrix.Stream[float64], c score.Clustering, seed uint64) (*concordv1.Validation, error) {
	points, err := distance.MeasureStream(ctx, x, distance.Metric{})
	if err != nil {
		return nil, err
	}
	v, err := validateDistances(ctx, points, c, ValidationSample, seed)
	if err != nil {
		return nil, err
	}
	return v, addScatter(ctx, v, x, c)
}

// Validate scores the labels of the kept rows. A matrix has only a silhouette, as
// have columns with categories or gaps.
func (p *Proximities) Validate(ctx context.Context, labels []int32, limit int, seed uint64) (*concordv1.Validation, error) {
	c := score.Clustering{Labels: labels, Weights: p.Table.Weights}
	v, err := validateDistances(ctx, p.Source, c, limit, seed)
	if err != nil || p.Table.Cols == 0 || slices.Contains(p.Table.Categorical, true) || slices.ContainsFunc(p.Table.Data, math.IsNaN) {
		return v, err
	}
	return v, addScatter(ctx, v, p.Table.Stream(), c)
}

// ValidationWarnings says what a validation, which may be nil, lacks.
func ValidationWarnings(v *concordv1.Validation) []string {
	switch {
	case v != nil && v.Silhouette == nil:
		return []string{"there is no silhouette: it needs at least two clusters, and fewer clusters than items"}
	case v.GetSilhouetteItems() > 0:
		return []string{fmt.Sprintf("the silhouette is that of a sample of %d items; 'concord score --sample' sets the size", v.GetSilhouetteItems())}
	default:
		return nil
	}
}

// validateDistances finds the silhouette, of at most limit items.
func validateDistances(ctx context.Context, source distance.Source, c score.Clustering, limit int, seed uint64) (*concordv1.Validation, error) {
	v, sample := &concordv1.Validation{}, c.Sample(limit, seed)
	if !sample.Comparable() {
		return v, nil
	}
	if !slices.Equal(sample.Labels, c.Labels) {
		v.SilhouetteItems = new(int32(limit))
	}
	silhouette, err := score.Silhouette(ctx, source, sample)
	v.Silhouette = &silhouette
	return v, err
}

// addScatter adds the indices that need centroids.
func addScatter(ctx context.Context, v *concordv1.Validation, x matrix.Stream[float64], c score.Clustering) error {
	scatter, err := score.NewScatter(ctx, x, c)
	if err != nil {
		return err
	}
	if math.IsInf(scatter.SquaredError(), 0) {
		return fault.Invalidf("the squared error is too large to hold: scale the values or the weights down")
	}
	if v.Sse = new(scatter.SquaredError()); !c.Comparable() {
		return nil
	}
	daviesBouldin, err := scatter.DaviesBouldin(ctx)
	v.CalinskiHarabasz, v.DaviesBouldin = new(scatter.CalinskiHarabasz()), &daviesBouldin
	return err
}
