package job

import (
	"context"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/score"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// stepValidate scores the clusters of the points that a cluster job was fitted on.
const stepValidate = "validate"

func (c *clusterPlan) validate() error {
	if !c.options.GetValidate() {
		return nil
	}
	scored, err := runRound[*concordv1.Validation](c.planner, "validate", taskPlan{
		step: stepValidate, inputs: c.blobs.only(blobPoints, blobFit, blobRecipe), memory: 32<<20 + 6*totalSize(c.blobs[blobPoints]),
	})
	if err != nil {
		return err
	}
	c.summary.Validation = scored.notes[0]
	c.summary.Warnings = append(c.summary.Warnings, validationWarnings(scored.notes[0])...)
	if c.prepared.Points < c.prepared.Distinct {
		c.warnf("the validation, its squared error too, covers only the %d distinct items that were fitted", c.prepared.Points)
	}
	return nil
}

func validateFit(ctx context.Context, t *task, _ none) (*concordv1.Validation, error) {
	points, err := t.points(ctx)
	if err != nil {
		return nil, err
	}
	var fit nodev1.Fit
	if err := t.read(ctx, t.input(blobFit)[0], &fit); err != nil {
		return nil, err
	}
	recipe, err := t.recipe(ctx)
	if err != nil {
		return nil, err
	}
	v, err := validate(ctx, matrix.Convert[float64](points.Dense).Stream(), score.Clustering{Labels: packed.Values[int32](fit.GetClusters()), Weights: points.Weights}, t.spec().GetSeed())
	if err != nil {
		return nil, err
	}
	v.Sse = new(finite(v.GetSse() / recipe.Unit / recipe.Unit))
	return v, nil
}
