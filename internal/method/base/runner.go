package base

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/method/resample"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/pam"
)

// Algorithm is how a run clusters its draw.
type Algorithm struct {
	Name    string
	Linkage *hierarchy.Method // of Hclust
	Steps   int               // the most Lloyd steps, or passes of PAM
}

// Runner makes one run after another in the same memory.
type Runner struct {
	Space
	Algorithm
	// Assign labels the items that were not drawn.
	Assign bool

	centroids kmeans.Solver
	others    kernel.Tiles
	medoids   pam.Solver
}

// Run clusters a draw once for each k, into at most so many clusters, and returns
// each time the label of every item. One that was not drawn has resample.Missing
// or, with Assign, the label of its nearest centroid, medoid or, in a hierarchy, drawn item.
func (r *Runner) Run(ctx context.Context, draw resample.Draw, features []int32, ks []int, rng *rand.Rand) ([][]uint16, error) {
	if !r.Assign {
		draw.Others = nil
	}
	b, err := Named(r.Name)
	if err != nil {
		return nil, err
	}
	return b.run(r, ctx, draw, features, ks, rng)
}

// distances measures the items on the features that a run drew.
func (r *Runner) distances(ctx context.Context, features []int32) (distance.Matrix[float64], error) {
	d, err := r.Measure(ctx, features)
	if place, ok := errors.AsType[*distance.PlaceError](err); ok {
		return d, fault.Invalidf("on the %d features that one run drew, a row or column %s; raise --feature-fraction", len(features), place.Problem)
	}
	return d, err
}

// byKMeans starts well, so that runs differ by their draws and not by their local optima.
func (r *Runner) byKMeans(ctx context.Context, draw resample.Draw, features []int32, ks []int, rng *rand.Rand) (labels [][]uint16, err error) {
	points := r.Points
	if features != nil {
		points = points.SelectColumns(features)
	}
	r.centroids.Load(points, draw.Rows, draw.Weights)
	r.others.Gather(points, draw.Others)
	others, squares := make([]int32, len(draw.Others)), make([]float32, len(draw.Others))
	for _, k := range ks {
		if err := r.centroids.SeedMerged(ctx, k, 2*k+2, rng); err != nil {
			return nil, err
		}
		if err := r.centroids.Refine(ctx, r.Steps); err != nil {
			return nil, err
		}
		kmeans.Assign(&r.others, r.centroids.Centroids(), others, squares)
		labels = append(labels, merged(points.Rows, draw, r.centroids.Labels(), others))
	}
	return labels, nil
}

func (r *Runner) byHierarchy(ctx context.Context, draw resample.Draw, features []int32, ks []int, _ *rand.Rand) (labels [][]uint16, err error) {
	d, err := r.distances(ctx, features)
	if err != nil {
		return nil, err
	}
	tree, err := hierarchy.Link(ctx, d.Select(draw.Rows), r.Linkage, draw.Weights)
	if err != nil {
		return nil, err
	}
	neighbours := nearest(d, draw.Others, draw.Rows)
	for _, k := range ks {
		cut := tree.Cut(min(k, tree.Leaves()))
		labels = append(labels, merged(d.N, draw, cut, matrix.Pick(cut, neighbours)))
	}
	return labels, nil
}

func (r *Runner) byMedoids(ctx context.Context, draw resample.Draw, features []int32, ks []int, rng *rand.Rand) (labels [][]uint16, err error) {
	d, err := r.distances(ctx, features)
	if err != nil {
		return nil, err
	}
	r.medoids.Load(d.Select(draw.Rows), draw.Weights)
	for _, k := range ks {
		r.medoids.Seed(min(k, len(draw.Rows)), rng)
		if _, _, err := r.medoids.Refine(ctx, r.Steps); err != nil {
			return nil, err
		}
		others := nearest(d, draw.Others, matrix.Pick(draw.Rows, r.medoids.Medoids()))
		labels = append(labels, merged(d.N, draw, r.medoids.Labels(), others))
	}
	return labels, nil
}

// nearest returns, for each item, the place of the first candidate that is nearest to it.
func nearest(d distance.Matrix[float64], items, candidates []int32) []int32 {
	places := make([]int32, len(items))
	for i, item := range items {
		least := d.At(int(item), int(candidates[0]))
		for place, candidate := range candidates {
			if gap := d.At(int(item), int(candidate)); gap < least {
				places[i], least = int32(place), gap
			}
		}
	}
	return places
}

// merged puts the labels of a draw's rows and of its others in the items' order.
func merged(items int, draw resample.Draw, drawn, others []int32) []uint16 {
	labels := slices.Repeat([]uint16{resample.Missing}, items)
	for i, row := range draw.Rows {
		labels[row] = uint16(drawn[i])
	}
	for i, row := range draw.Others {
		labels[row] = uint16(others[i])
	}
	return labels
}
