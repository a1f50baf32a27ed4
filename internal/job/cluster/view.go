package cluster

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/render/view"
)

func (c *clusterPlan) view() error {
	if !c.Work.GetSpec().GetView() {
		return nil
	}
	step := stepView
	if !ensemble.BaseOf(c.options).Centroids {
		step = stepDirectView
	}
	_, blobs, err := plan.RunSerial(c.Planner, "describe", step.Call(plan.None{}, plan.Needs{
		Datasets: c.MainData(),
		Inputs:   c.blobs.Only(plan.OutputLabels, plan.BlobRecipe, ensemble.BlobRows, ensemble.BlobFit, BlobPartitions, plan.OutputModel),
		Memory:   ensemble.ViewMemory(c.prepared.Items) + 3*plan.TotalSize(c.blobs[plan.OutputModel]) + 3*plan.TotalSize(c.blobs[BlobPartitions]),
	}))
	c.blobs.Add(blobs)
	return err
}

var stepView = plan.NewStep("view", viewCluster)

func viewCluster(ctx context.Context, t *plan.Task, _ plan.None) (plan.None, error) {
	l, err := ensemble.NewLabeller(ctx, t)
	if err != nil {
		return plan.None{}, err
	}
	runs, err := ReadRuns(ctx, t, make([]float64, len(l.Fitted)), l.Fit.GetVoters()...)
	if err != nil {
		return plan.None{}, err
	}
	v, _, err := ensemble.ViewOfLabels(ctx, t, func(ctx context.Context, items []int32) (matrix.Dense[float32], error) {
		labels := matrix.New[uint16](len(items), runs.counted.Runs())
		err := view.Visit(ctx, l.Source, items, func(part *dataset.Chunk, first int) error {
			matched, err := l.MatchRows(part, 0)
			if err != nil {
				return err
			}
			rows, err := baseLabels(l, matched, runs.counted)
			copy(labels.Data[first*labels.Cols:], rows.Data)
			return err
		})
		return ensemble.CoassociationAmong(labels, runs.counted), err
	})
	if err != nil {
		return plan.None{}, err
	}
	return plan.None{}, ensemble.WriteView(ctx, t, v)
}

var stepDirectView = plan.NewStep("direct view", viewDirectly)

func viewDirectly(ctx context.Context, t *plan.Task, _ plan.None) (plan.None, error) {
	rows, err := ensemble.ReadItemRows(ctx, t)
	if err != nil {
		return plan.None{}, err
	}
	runs, err := ReadRuns(ctx, t, make([]float64, slices.Max(rows.Of)+1))
	if err != nil {
		return plan.None{}, err
	}
	v, _, err := ensemble.ViewOfLabels(ctx, t, ensemble.ConsensusOfRows(runs.counted, rows.Of))
	if err != nil {
		return plan.None{}, err
	}
	return plan.None{}, ensemble.WriteView(ctx, t, v)
}
