package cluster

import (
	"context"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/score"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func (c *clusterPlan) validate() error {
	if !c.options.GetValidate() {
		return nil
	}
	scored, err := plan.Run(c.Planner, "validate", stepValidate.Call(plan.None{}, plan.Needs{
		Inputs: c.blobs.Only(input.BlobPoints, ensemble.BlobFit, plan.BlobRecipe),
		Memory: 32<<20 + 6*plan.TotalSize(c.blobs[input.BlobPoints]),
	}))
	if err != nil {
		return err
	}
	c.summary.Validation = scored.Notes[0]
	c.summary.Warnings = append(c.summary.Warnings, input.ValidationWarnings(scored.Notes[0])...)
	if c.prepared.Points < c.prepared.Distinct {
		c.warnf("the validation, its squared error too, covers only the %d distinct items that were fitted", c.prepared.Points)
	}
	return nil
}

var stepValidate = plan.NewStep("validate", validateFit)

// validateFit scores the clusters of the points that a cluster job was fitted on.
func validateFit(ctx context.Context, t *plan.Task, _ plan.None) (*concordv1.Validation, error) {
	points, err := input.ReadPoints(ctx, t, input.BlobPoints)
	if err != nil {
		return nil, err
	}
	var fit nodev1.Fit
	if err := t.Read(ctx, t.Input(ensemble.BlobFit)[0], &fit); err != nil {
		return nil, err
	}
	recipe, err := input.ReadRecipe(ctx, t)
	if err != nil {
		return nil, err
	}
	v, err := input.Validate(ctx, matrix.Convert[float64](points.Dense).Stream(), score.Clustering{Labels: packed.Values[int32](fit.GetClusters()), Weights: points.Weights}, t.Spec().GetSeed())
	if err != nil {
		return nil, err
	}
	v.Sse = new(plan.Finite(v.GetSse() / recipe.Unit / recipe.Unit))
	return v, nil
}
