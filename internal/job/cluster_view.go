package job

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/render/view"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

func (c *clusterPlan) view() error {
	if !c.work.GetSpec().GetView() {
		return nil
	}
	_, blobs, err := runSerial[none](c.planner, "describe", taskPlan{
		step: stepView, datasets: map[string]*nodev1.StoredDataset{Main: c.work.GetDatasets()[Main]},
		inputs: c.blobs.only(outputLabels, blobRecipe, blobRows, blobFit, blobPartitions, outputModel),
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
	runs, err := t.trainedRuns(ctx, make([]float64, len(l.fitted)), l.fit.GetVoters()...)
	if err != nil {
		return none{}, err
	}
	v, _, err := t.viewOfLabels(ctx, func(ctx context.Context, items []int32) (matrix.Dense[float32], error) {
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
	})
	if err != nil {
		return none{}, err
	}
	return none{}, t.writeView(ctx, v)
}

func viewOnPairs(ctx context.Context, t *task, _ none) (none, error) {
	rows, err := t.itemRows(ctx)
	if err != nil {
		return none{}, err
	}
	runs, err := t.trainedRuns(ctx, make([]float64, slices.Max(rows.of)+1))
	if err != nil {
		return none{}, err
	}
	v, _, err := t.viewOfLabels(ctx, consensusOfRows(runs.counted, rows.of))
	if err != nil {
		return none{}, err
	}
	return none{}, t.writeView(ctx, v)
}
