package stability

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/base"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/layout"
	"github.com/concord/concord/internal/method/stability"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/render/view"
)

type viewArguments struct {
	K       int // as chosen, which may be 1
	Ks      []int
	Markers []string
}

// shown returns the values of k that the picture covers: those around the chosen one.
func (a viewArguments) shown() []int {
	const maxShown = 12
	first := max(0, min(slices.Index(a.Ks, a.K)-maxShown/2, len(a.Ks)-maxShown))
	return a.Ks[first:min(len(a.Ks), first+maxShown)]
}

func (s *stabilityPlan) view() error {
	if !ensemble.WantsPicture(s.Work.GetSpec()) {
		return nil
	}
	a := viewArguments{int(s.summary.GetK()), s.study.Ks, ensemble.MarkerNames(s.summary.GetDescriptions())}
	names := []string{plan.OutputLabels, plan.BlobRecipe, ensemble.BlobSpace, ItemOdds, FeatureOdds, ensemble.BlobRows}
	memory := ensemble.PictureMemory(s.space.Items, len(a.shown())) + input.PrepareMemory(s.Work.GetDatasets()[plan.Main], 0) + 2*plan.TotalSize(s.blobs[ensemble.BlobSpace])
	for _, k := range a.shown() {
		names = append(names, ofK(plan.OutputLabels, k), ofK(blobRuns, k))
		memory += 2 * plan.TotalSize(s.blobs[ofK(blobRuns, k)])
	}
	_, blobs, err := plan.RunOne(s.Planner, "describe", stepView.Call(a, plan.Needs{Datasets: s.MainData(), Inputs: s.blobs.Only(names...), Memory: memory}))
	s.blobs.Add(blobs)
	return err
}

var stepView = plan.NewStep("stability view", viewStability)

// viewStability lays the items out by the runs for every k shown. If the chosen k is 1, it shows the consensus of the lowest k tried.
func viewStability(ctx context.Context, t *plan.Task, a viewArguments) (plan.None, error) {
	rows, err := ensemble.ReadItemRows(ctx, t)
	if err != nil {
		return plan.None{}, err
	}
	study, items, err := readStudy(ctx, t, a.Ks)
	if err != nil {
		return plan.None{}, err
	}
	c, err := ensemble.ReadClustering(ctx, t)
	if err != nil {
		return plan.None{}, err
	}
	c.Markers = a.Markers
	var all []layout.Runs
	for _, k := range a.shown() {
		e, err := ensembleOfK(ctx, t, study, items, k)
		if err != nil {
			return plan.None{}, err
		}
		runs := runsOfRows(study, e, items, rows.Of)
		all = append(all, runs)
		if k == max(a.K, a.Ks[0]) {
			c.Runs, c.RunsK = runs, k
		}
		if k == a.K {
			continue
		}
		level := view.Level{Runs: runs, RunsK: k}
		if level.Clusters, level.Confidences, err = ensemble.ReadLabels(ctx, t, ofK(plan.OutputLabels, k), len(rows.Of)); err != nil {
			return plan.None{}, err
		}
		c.Others = append(c.Others, level)
	}
	return plan.None{}, ensemble.WritePicture(ctx, t, c, layout.Join(all...))
}

// runsOfRows carries the runs from the fitted items to rows, whose items are given by of.
func runsOfRows(study stability.Study, e *consensus.Ensemble, items base.Items, of []int32) layout.Runs {
	label := func(ctx context.Context, rows, runs []int32) (matrix.Dense[uint16], error) {
		own := ensemble.ItemRows{Of: matrix.Pick(of, rows)}
		var usable []int32
		for i, item := range own.Of {
			if item >= 0 {
				own.Of[i], usable = int32(len(usable)), append(usable, item)
			}
		}
		labels, err := study.LabelsOf(ctx, e, items, usable, runs)
		if err != nil {
			return labels, err
		}
		return ensemble.ByRow(own, labels.Data, len(runs), consensus.Missing), nil
	}
	return layout.Runs{Clusters: e.Clusters, Pairwise: e.Pairwise, Label: label}
}
