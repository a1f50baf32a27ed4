package model

import (
	"context"
	"math/rand/v2"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/method/resample"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/matrix"
)

// Run is one K-means fit of an ensemble.
type Run struct {
	Features  []int32 // the features that it sees; nil for all
	Centroids matrix.Dense[float32]
	// Radii and Detours measure how far out a point lies: see remoteness.
	Radii, Detours []float32
}

// Trained is a run and what it makes of every point, drawn or not.
type Trained struct {
	Run
	Labels []uint16
	Errors []float32 // squared distance to the point's centroid
	// Distances, which count the residuals, and Remoteness have a Half for each point.
	Distances, Remoteness []uint16
}

// Trainer fits one run after another in the same memory.
type Trainer struct {
	Points    matrix.Dense[float32]
	Residuals []float32 // as Label takes them
	Steps     int       // the most Lloyd steps

	solver    kmeans.Solver
	others    kernel.Tiles
	labels    []int32
	errors    []float32
	distances []float32
}

// Train fits at most k centroids to a draw, on the given features or, for nil, on all.
func (t *Trainer) Train(ctx context.Context, draw resample.Draw, features []int32, k int, r *rand.Rand) (Trained, error) {
	points := t.Points
	if features != nil {
		points = points.SelectColumns(features)
	}
	t.solver.Load(points, draw.Rows, draw.Weights)
	t.solver.Seed(k, r)
	if err := t.solver.Refine(ctx, t.Steps); err != nil {
		return Trained{}, err
	}
	trained := Trained{
		Run:    Run{Features: features, Centroids: t.solver.Centroids()},
		Labels: make([]uint16, points.Rows), Errors: make([]float32, points.Rows),
		Distances: make([]uint16, points.Rows), Remoteness: make([]uint16, points.Rows),
	}
	distances := t.fullDistances(draw.Rows, t.solver.Errors())
	trained.measure(t.solver.Labels(), distances, draw.Weights)
	trained.record(draw.Rows, t.solver.Labels(), t.solver.Errors(), distances, true)

	t.others.Gather(points, draw.Others)
	t.labels, t.errors = memory.Resize(t.labels, len(draw.Others)), memory.Resize(t.errors, len(draw.Others))
	kmeans.Assign(&t.others, trained.Centroids, t.labels, t.errors)
	trained.record(draw.Others, t.labels, t.errors, t.fullDistances(draw.Others, t.errors), false)
	return trained, nil
}

// fullDistances returns memory that its next call uses again.
func (t *Trainer) fullDistances(rows []int32, errors []float32) []float32 {
	t.distances = memory.Resize(t.distances, len(rows))
	for i, row := range rows {
		t.distances[i] = fullDistance(errors[i], t.Residuals, row)
	}
	return t.distances
}

func (t *Trained) record(rows, labels []int32, errors, distances []float32, drawn bool) {
	for i, row := range rows {
		t.Labels[row], t.Errors[row] = uint16(labels[i]), errors[i]
		t.Distances[row] = Half(distances[i], drawn)
		t.Remoteness[row] = Half(t.remoteness(labels[i], distances[i]), drawn)
	}
}

// Distances returns, as a Half, the distance of each of some new points to its centroid.
func (r *Run) Distances(points matrix.Dense[float32], residuals []float32) []uint16 {
	if r.Features != nil {
		points = points.SelectColumns(r.Features)
	}
	nearest, errors := make([]int32, points.Rows), make([]float32, points.Rows)
	kmeans.Assign(kernel.NewTiles(points), r.Centroids, nearest, errors)
	halves := make([]uint16, points.Rows)
	for i := range halves {
		halves[i] = Half(fullDistance(errors[i], residuals, int32(i)), false)
	}
	return halves
}
