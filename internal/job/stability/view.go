package stability

import (
	"context"

	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/num/matrix"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

type viewArguments struct {
	K  int // whose consensus is shown
	Ks []int
}

// tracked returns the values of k whose clusters the view follows.
func (a viewArguments) tracked() []int { return a.Ks[:min(len(a.Ks), 30)] }

// view shows the consensus of the chosen k or, if that is 1, of the lowest k tried.
func (s *stabilityPlan) view() error {
	if !s.Work.GetSpec().GetView() {
		return nil
	}
	a := viewArguments{max(int(s.summary.GetK()), s.study.Ks[0]), s.study.Ks}
	names := []string{plan.OutputLabels, plan.BlobRecipe, ensemble.BlobSpace, ItemOdds, FeatureOdds, ensemble.BlobRows, ofK(blobRuns, a.K)}
	for _, k := range a.tracked() {
		names = append(names, ofK(plan.OutputLabels, k))
	}
	stored := s.Work.GetDatasets()[plan.Main]
	_, blobs, err := plan.RunSerial(s.Planner, "describe", stepView.Call(a, plan.Needs{
		Datasets: s.MainData(),
		Inputs:   s.blobs.Only(names...),
		Memory:   ensemble.ViewMemory(s.space.Items) + input.PrepareMemory(stored, 0) + plan.TotalSize(s.blobs[ensemble.BlobSpace]) + 2*plan.TotalSize(s.blobs[ofK(blobRuns, a.K)]),
	}))
	s.blobs.Add(blobs)
	return err
}

var stepView = plan.NewStep("stability view", viewStability)

func viewStability(ctx context.Context, t *plan.Task, a viewArguments) (plan.None, error) {
	rows, err := ensemble.ReadItemRows(ctx, t)
	if err != nil {
		return plan.None{}, err
	}
	study, items, err := readStudy(ctx, t, a.Ks)
	if err != nil {
		return plan.None{}, err
	}
	runs, err := ensembleOfK(ctx, t, study, items, a.K)
	if err != nil {
		return plan.None{}, err
	}
	v, heat, err := ensemble.ViewOfLabels(ctx, t, func(ctx context.Context, shown []int32) (matrix.Dense[float32], error) {
		labels, err := study.LabelsOf(ctx, runs, items, matrix.Pick(rows.Of, shown))
		return ensemble.CoassociationAmong(labels, runs), err
	})
	if err != nil {
		return plan.None{}, err
	}
	for _, k := range a.tracked() {
		clusters, _, err := ensemble.ReadLabels(ctx, t, ofK(plan.OutputLabels, k), len(rows.Of))
		if err != nil {
			return plan.None{}, err
		}
		v.Tracks = append(v.Tracks, &concordv1.Track{K: int32(k), Clusters: matrix.Pick(clusters, heat)})
	}
	return plan.None{}, ensemble.WriteView(ctx, t, v)
}
