package cluster

import (
	"context"
	"maps"
	"slices"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/layout"
	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/render/view"
)

type viewArguments struct {
	K       int32
	Markers []string
}

func (c *clusterPlan) view() error {
	if !ensemble.WantsPicture(c.Work.GetSpec()) {
		return nil
	}
	step := stepView
	if !ensemble.BaseOf(c.options).Centroids {
		step = stepDirectView
	}
	a := viewArguments{c.summary.GetK(), ensemble.MarkerNames(c.summary.GetDescriptions())}
	_, blobs, err := plan.RunOne(c.Planner, "describe", step.Call(a, plan.Needs{
		Datasets: c.MainData(),
		Inputs:   c.blobs.Only(plan.OutputLabels, outputLevels, plan.BlobRecipe, ensemble.BlobRows, ensemble.BlobFit, BlobPartitions, plan.OutputModel),
		Memory:   ensemble.PictureMemory(c.prepared.Items, len(c.summary.GetLevels())) + 3*plan.TotalSize(c.blobs[plan.OutputModel]) + 3*plan.TotalSize(c.blobs[BlobPartitions]),
	}))
	c.blobs.Add(blobs)
	return err
}

var stepView = plan.NewStep("view", viewCluster)

func viewCluster(ctx context.Context, t *plan.Task, a viewArguments) (plan.None, error) {
	l, err := ensemble.NewLabeller(ctx, t)
	if err != nil {
		return plan.None{}, err
	}
	trained, err := ReadRuns(ctx, t, make([]float64, len(l.Fitted)))
	if err != nil {
		return plan.None{}, err
	}
	voters := runsOfItems(l, trained.counted)
	if some := l.Fit.GetVoters(); len(some) > 0 {
		voters = voters.Select(some)
	}
	return plan.None{}, writePicture(ctx, t, a, voters, runsOfItems(l, trained.Complete))
}

// runsOfItems carries all the runs from the fitted points to any row of the data.
func runsOfItems(l *ensemble.Labeller, fitted *consensus.Ensemble) layout.Runs {
	label := func(ctx context.Context, items, runs []int32) (matrix.Dense[uint16], error) {
		labels, ofPoints := matrix.New[uint16](len(items), len(runs)), fitted.Labels.SelectColumns(runs)
		centroids := func(m *wire.StoredModel) []model.Run { return matrix.Pick(m.AllRuns, runs) }
		return labels, view.VisitPieces(ctx, l.Source, items, l.Width, func(part *dataset.Chunk, first int) error {
			matched, err := l.MatchRows(part, 0)
			if err != nil {
				return err
			}
			rows, err := baseLabels(l, matched, ofPoints, centroids)
			copy(labels.Data[first*labels.Cols:], rows.Data)
			return err
		})
	}
	return layout.Runs{Clusters: fitted.Clusters, Pairwise: fitted.Pairwise, Label: label}
}

var stepDirectView = plan.NewStep("direct view", viewDirectly)

func viewDirectly(ctx context.Context, t *plan.Task, a viewArguments) (plan.None, error) {
	rows, err := ensemble.ReadItemRows(ctx, t)
	if err != nil {
		return plan.None{}, err
	}
	trained, err := ReadRuns(ctx, t, make([]float64, slices.Max(rows.Of)+1))
	if err != nil {
		return plan.None{}, err
	}
	return plan.None{}, writePicture(ctx, t, a, ensemble.RunsOfRows(trained.counted, rows.Of), ensemble.RunsOfRows(trained.Complete, rows.Of))
}

// writePicture shows the consensus of the voters, and lays the items out by all runs.
func writePicture(ctx context.Context, t *plan.Task, a viewArguments, voters, all layout.Runs) error {
	c, err := ensemble.ReadClustering(ctx, t)
	if err != nil {
		return err
	}
	c.Runs, c.Markers = voters, a.Markers
	levels, err := readLevels(ctx, t, len(c.Clusters))
	if err != nil {
		return err
	}
	for _, k := range slices.Sorted(maps.Keys(levels)) {
		if k != a.K {
			c.Others = append(c.Others, view.Level{Clusters: levels[k]})
		}
	}
	return ensemble.WritePicture(ctx, t, c, all)
}
