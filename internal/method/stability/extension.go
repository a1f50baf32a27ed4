package stability

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/method/base"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/resample"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/matrix"
)

// Fitted returns the items that runs draw from: all or, if they are over MaxItems,
// a sample that favours the heavy ones. It then also returns their places.
func (s Study) Fitted(items base.Items) (fitted base.Items, places []int32) {
	if s.MaxItems == 0 || len(items.Weights) <= s.MaxItems {
		return items, nil
	}
	salt := random.New(s.Seed, "fitted", 0).Uint64()
	places, least := resample.ByPriority(items.Weights, s.MaxItems, func(item int) uint64 { return random.Mix(salt + uint64(item)) })
	fitted.Space, fitted.Odds = items.Select(places), items.OddsOf(places)
	copiesOfLeast := least * matrix.Sum(items.Copies) / matrix.Sum(items.Weights)
	for _, item := range places {
		fitted.Weights = append(fitted.Weights, max(items.Weights[item], least))
		fitted.Copies = append(fitted.Copies, max(1, math.Round(items.Copies[item]/max(1, copiesOfLeast))))
	}
	return fitted, places
}

// extension carries K-means runs from the fitted items to any point.
type extension []extendedRun

type extendedRun struct {
	features  []int32 // nil for all
	centroids matrix.Dense[float32]
	labels    []uint16 // of the centroids
}

// extend finds the centroids of some runs again, as the means of their clusters.
func (s Study) extend(ctx context.Context, e *consensus.Ensemble, fitted base.Items, which []int32) (extension, error) {
	runs, population := make(extension, len(which)), s.population(fitted)
	return runs, parallel.For(ctx, len(runs), func(place int) {
		r, run, points := int(which[place]), &runs[place], fitted.Points
		if s.FeatureFraction < 1 {
			_, run.features, _ = s.draw(population, fitted.Features(), r)
		}
		if run.features != nil {
			points = points.SelectColumns(run.features)
		}
		of := make([]int32, e.Items()) // each item's place in run.labels
		for i := range of {
			label := e.Labels.Row(i)[r]
			of[i] = int32(slices.Index(run.labels, label))
			if of[i] < 0 && label != consensus.Missing {
				of[i], run.labels = int32(len(run.labels)), append(run.labels, label)
			}
		}
		run.centroids = kmeans.Means(points, fitted.Weights, of, len(run.labels))
	})
}

// label returns points × runs: the label of each point's nearest centroid.
func (x extension) label(points matrix.Dense[float32]) matrix.Dense[uint16] {
	labels, tiles := matrix.New[uint16](points.Rows, len(x)), kernel.NewTiles(points)
	nearest, squares := make([]int32, points.Rows), make([]float32, points.Rows)
	for r, run := range x {
		if run.features != nil {
			tiles = kernel.NewTiles(points.SelectColumns(run.features))
		}
		kmeans.Assign(tiles, run.centroids, nearest, squares)
		for i, c := range nearest {
			labels.Data[i*len(x)+r] = run.labels[c]
		}
	}
	return labels
}

// LabelsOf returns what some runs of an ensemble of the fitted items make of some items.
func (s Study) LabelsOf(ctx context.Context, e *consensus.Ensemble, items base.Items, some, which []int32) (matrix.Dense[uint16], error) {
	fitted, places := s.Fitted(items)
	if places == nil {
		return e.Labels.Select(some).SelectColumns(which), nil
	}
	runs, err := s.extend(ctx, e, fitted, which)
	if err != nil {
		return matrix.Dense[uint16]{}, err
	}
	return runs.label(items.Points.Select(some)), nil
}

// consensusVotes returns votes whose mean, over an item's base clusters, is its consensus
// with each cluster: the counts summed over the members, divided by the summed divisors.
func consensusVotes(e *consensus.Ensemble, copies []float64, labels []int32, k int) *consensus.VoteTable {
	offsets, labelled, sizes := e.Offsets(), make([]float64, k), make([]float64, k)
	for i, cluster := range labels {
		sizes[cluster] += copies[i]
		for _, label := range e.Labels.Row(i) {
			if label != consensus.Missing {
				labelled[cluster] += copies[i] / float64(e.Runs())
			}
		}
	}
	votes, drawn := consensus.NewVoteTable(offsets, k), matrix.Sum(labelled)/matrix.Sum(sizes)
	for i, cluster := range labels {
		vote := copies[i] / labelled[cluster]
		if !e.Pairwise { // a fitted item would itself be drawn only so often
			vote = copies[i] / sizes[cluster] * drawn
		}
		for run, label := range e.Labels.Row(i) {
			if label != consensus.Missing {
				votes.Add(offsets[run]+int(label), cluster, float32(vote))
			}
		}
	}
	return votes
}
