package job

import (
	"context"

	"github.com/concord/concord/internal/dataset"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/view"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

func (c *clusterPlan) view() error {
	if !c.work.GetSpec().GetView() {
		return nil
	}
	_, blobs, err := runSerial[none](c.planner, "describe", taskPlan{
		step: stepView, datasets: map[string]*nodev1.StoredDataset{Main: c.work.GetDatasets()[Main]},
		inputs: c.blobs.only(outputLabels, blobRecipe, blobFit, blobPartitions, outputModel),
		memory: viewMemory(c.prepared.Items) + 3*totalSize(c.blobs[outputModel]) + 3*totalSize(c.blobs[blobPartitions]),
	})
	c.blobs.add(blobs)
	return err
}

func viewCluster(ctx context.Context, t *task, _ none) (none, error) {
	l, err := t.labeller(ctx)
	if err != nil {
		return none{}, err
	}
	c := view.Clustering{Source: l.source, Recipe: l.binding.Recipe()}
	if c.Clusters, c.Confidences, err = t.readLabels(ctx, outputLabels, l.source.Rows()); err != nil {
		return none{}, err
	}
	runs, err := t.trainedRuns(ctx, make([]float64, len(l.fitted)))
	if err != nil {
		return none{}, err
	}
	c.Consensus = func(ctx context.Context, items []int32) (matrix.Dense[float32], error) {
		labels := matrix.New[uint16](len(items), runs.counted.Runs())
		err := view.Visit(ctx, l.source, items, func(part *dataset.Chunk, first int) error {
			matched, err := l.matchRows(part, 0)
			if err != nil {
				return err
			}
			rows, err := l.baseLabels(matched, runs.counted)
			copy(labels.Data[first*labels.Cols:], rows.Data)
			return err
		})
		return coassociationAmong(labels, runs.counted), err
	}
	v, _, err := view.Build(ctx, c)
	if err != nil {
		return none{}, err
	}
	return none{}, t.writeView(ctx, v)
}
