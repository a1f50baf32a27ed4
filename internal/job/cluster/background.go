package cluster

import (
	"context"
	"maps"
	"slices"

	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/background"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// What becomes of background items.
const (
	NoiseLeave  = "leave"
	NoiseAssign = "assign"
)

// blobBackground holds the points that were set aside.
const blobBackground = "background"

func leavesNoise(o *concordv1.ClusterOptions) bool {
	return o.GetNoise() == NoiseLeave || o.GetNoise() == "" && o.GetK() == 0
}

// setBackgroundAside looks at some first runs. If they show background, it takes that out of
// the points, and the runs must be made again: many of their centroids describe no cluster.
func (c *clusterPlan) setBackgroundAside(runs plan.Inputs) (found bool, err error) {
	if c.prepared.Points < background.MinPoints {
		return false, nil
	}
	inputs := plan.Inputs{input.BlobPoints: c.blobs[input.BlobPoints], BlobPartitions: runs[BlobPartitions]}
	sifted, err := plan.Run(c.Planner, "runs", stepBackground.Call(max(1, c.prepared.ResidualFactor), plan.Needs{
		Inputs: inputs, Memory: 8<<20 + 3*plan.TotalSize(inputs[input.BlobPoints]) + 3*plan.TotalSize(inputs[BlobPartitions]),
	}))
	if err != nil || sifted.Notes[0] == 0 {
		return false, err
	}
	aside := sifted.Notes[0]
	c.reasonf("set aside as background %d of the %d items that were fitted: they are scattered between the clusters, and form no group of their own", aside, c.prepared.Points)
	maps.Copy(c.blobs, sifted.Blobs)
	c.prepared.Points -= aside
	c.prepared.Distinct -= aside
	c.prepared.Usable -= aside
	return true, nil
}

var stepBackground = plan.NewStep("background", findBackground)

// findBackground returns how many points are background. If any are, it writes them and the others apart.
func findBackground(ctx context.Context, t *plan.Task, residualFactor float32) (int, error) {
	points, err := input.ReadPoints(ctx, t, input.BlobPoints)
	if err != nil {
		return 0, err
	}
	runs, err := readPartitions(ctx, t)
	if err != nil {
		return 0, err
	}
	distances := trainedRuns{runs: runs}.heldOut((*nodev1.Partition).GetDistances, nil)
	residuals := slices.Clone(points.Residuals)
	for i := range residuals {
		residuals[i] /= residualFactor // the shape of the data needs the points' true lengths
	}
	aside, kept, err := background.Find(ctx, points.Dense, residuals, distances, t.Spec().GetSeed())
	if o := t.Spec().GetCluster(); err != nil || len(aside) == 0 || len(kept) < int(max(o.GetK(), o.GetBaseK().GetHigh())) {
		return 0, err
	}
	if err := input.WritePoints(ctx, t, blobBackground, points.Reorder(aside)); err != nil {
		return 0, err
	}
	return len(aside), input.WritePoints(ctx, t, input.BlobPoints, points.Reorder(kept))
}

// backgroundDistance returns the distance that parts the background from the fitted points, or 0 if there is none.
func (r trainedRuns) backgroundDistance(voters []int32) float32 {
	aside := r.heldOut((*nodev1.Partition).GetBackground, voters)
	if len(aside) == 0 {
		return 0
	}
	return background.Threshold(r.heldOut((*nodev1.Partition).GetDistances, voters), aside)
}
