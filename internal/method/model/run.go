package model

import (
	"context"
	"math"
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
}

// Trainer fits one run after another in the same memory.
type Trainer struct {
	Points matrix.Dense[float32]
	Steps  int // the most Lloyd steps

	solver kmeans.Solver
	others kernel.Tiles
	labels []int32
	errors []float32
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
	}
	trained.record(draw.Rows, t.solver.Labels(), t.solver.Errors())
	trained.measure(t.solver.Labels(), t.solver.Errors(), draw.Weights)

	t.others.Gather(points, draw.Others)
	t.labels, t.errors = memory.Resize(t.labels, len(draw.Others)), memory.Resize(t.errors, len(draw.Others))
	kmeans.Assign(&t.others, trained.Centroids, t.labels, t.errors)
	trained.record(draw.Others, t.labels, t.errors)
	return trained, nil
}

func (t *Trained) record(rows, labels []int32, errors []float32) {
	for i, row := range rows {
		t.Labels[row], t.Errors[row] = uint16(labels[i]), errors[i]
	}
}

// Remoteness returns each point's remoteness in this run, as the high half of a float32.
func (t *Trained) Remoteness() []uint16 {
	halves := make([]uint16, len(t.Labels))
	for i, label := range t.Labels {
		halves[i] = uint16(math.Float32bits(t.remoteness(int32(label), t.Errors[i])) >> 16)
	}
	return halves
}

// MeanRemoteness averages what Remoteness returned for several runs.
func MeanRemoteness(runs [][]uint16) []float32 {
	means := make([]float32, len(runs[0]))
	for _, halves := range runs {
		for i, half := range halves {
			means[i] += math.Float32frombits(uint32(half) << 16)
		}
	}
	for i := range means {
		means[i] /= float32(len(runs))
	}
	return means
}
