package cluster

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/num/score"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

type traitsArguments struct {
	Numbers []int32 // of the fit's clusters
	Sizes   []int32 // of the clusters to describe, by number
}

func (c *clusterPlan) traits() error {
	const maxDescribed = 30
	sizes := c.summary.GetSizes()
	if len(sizes) < 2 {
		return nil
	}
	found, err := plan.Run(c.Planner, "describe", stepTraits.Call(traitsArguments{c.numbers, sizes[:min(len(sizes), maxDescribed)]}, plan.Needs{
		Inputs: c.blobs.Only(input.BlobSpecimens, ensemble.BlobFit, plan.BlobRecipe),
		Memory: 16<<20 + 3*plan.TotalSize(c.blobs[input.BlobSpecimens]),
	}))
	c.summary.Traits = found.Notes[0]
	return err
}

var stepTraits = plan.NewStep("traits", findTraits)

// findTraits finds the features that set each cluster apart.
func findTraits(ctx context.Context, t *plan.Task, a traitsArguments) ([]*concordv1.Trait, error) {
	const (
		perCluster = 3
		notable    = 0.5 // standard deviations
		luck       = 3   // standard errors
	)
	keys, weights, rows, err := input.ReadRows[float64](ctx, t, input.BlobSpecimens)
	if err != nil {
		return nil, err
	}
	recipe, err := input.ReadRecipe(ctx, t)
	if err != nil {
		return nil, err
	}
	var fit nodev1.Fit
	if err := t.Read(ctx, t.Input(ensemble.BlobFit)[0], &fit); err != nil {
		return nil, err
	}
	points, clusters := ensemble.FittedPoints(&fit), packed.Values[int32](fit.GetClusters())
	labels := slices.Repeat([]int32{-1}, len(keys))
	for i, key := range keys {
		if point, fitted := points[key]; fitted && clusters[point] >= 0 {
			labels[i] = a.Numbers[clusters[point]] - 1
		}
	}
	profile, names := score.NewProfile(rows, score.Clustering{Labels: labels, Weights: weights}, len(a.Sizes)), recipe.Names()
	var traits []*concordv1.Trait
	for cluster, seen := range profile.Rows {
		least := notable
		if len(keys) < len(clusters) { // the mean of a few of the members may be far out by luck
			least = max(least, luck*math.Sqrt(1/float64(seen)-1/float64(a.Sizes[cluster])))
		}
		for _, j := range profile.StandingOut(cluster, perCluster) {
			if score := profile.Scores.Row(cluster)[j]; math.Abs(score) >= least {
				traits = append(traits, &concordv1.Trait{Cluster: int32(cluster + 1), Feature: plan.Shortened(names[j]), Mean: plan.Finite(profile.Means.Row(cluster)[j]), Score: score})
			}
		}
	}
	return traits, nil
}
