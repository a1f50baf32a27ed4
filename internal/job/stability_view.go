package job

import (
	"context"

	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

type stabilityViewArguments struct {
	K  int // whose consensus is shown
	Ks []int
}

// tracked returns the values of k whose clusters the view follows.
func (a stabilityViewArguments) tracked() []int { return a.Ks[:min(len(a.Ks), 30)] }

// view shows the consensus of the chosen k or, if that is 1, of the lowest k tried.
func (s *stabilityPlan) view() error {
	if !s.work.GetSpec().GetView() {
		return nil
	}
	a := stabilityViewArguments{max(int(s.summary.GetK()), s.study.Ks[0]), s.study.Ks}
	names := []string{outputLabels, blobRecipe, blobSpace, blobRows, ofK(stepRuns, a.K)}
	for _, k := range a.tracked() {
		names = append(names, ofK(outputLabels, k))
	}
	stored := s.work.GetDatasets()[Main]
	_, blobs, err := runSerial[none](s.planner, "describe", taskPlan{
		step: stepView, datasets: map[string]*nodev1.StoredDataset{Main: stored}, inputs: s.blobs.only(names...), arguments: a,
		memory: viewMemory(s.space.Items) + prepareMemory(stored, 0) + totalSize(s.blobs[blobSpace]) + 2*totalSize(s.blobs[ofK(stepRuns, a.K)]),
	})
	s.blobs.add(blobs)
	return err
}

func viewStability(ctx context.Context, t *task, a stabilityViewArguments) (none, error) {
	rows, err := t.itemRows(ctx)
	if err != nil {
		return none{}, err
	}
	study, items, err := t.study(ctx, a.Ks)
	if err != nil {
		return none{}, err
	}
	ensemble, err := t.ensembleOfK(ctx, study, items, a.K)
	if err != nil {
		return none{}, err
	}
	v, heat, err := t.viewOfLabels(ctx, func(ctx context.Context, shown []int32) (matrix.Dense[float32], error) {
		labels, err := study.LabelsOf(ctx, ensemble, items, matrix.Pick(rows.of, shown))
		return coassociationAmong(labels, ensemble), err
	})
	if err != nil {
		return none{}, err
	}
	for _, k := range a.tracked() {
		clusters, _, err := t.readLabels(ctx, ofK(outputLabels, k), len(rows.of))
		if err != nil {
			return none{}, err
		}
		v.Tracks = append(v.Tracks, &concordv1.Track{K: int32(k), Clusters: matrix.Pick(clusters, heat)})
	}
	return none{}, t.writeView(ctx, v)
}
