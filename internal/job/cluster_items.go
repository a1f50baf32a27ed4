package job

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/core/memory"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// stepItemize carries the tree and the ensemble from the fitted points, which are
// distinct and in an order of their own, over to the items in input order.
const stepItemize = "itemize"

// mostTreeItems is the most items, copies included, whose tree is an output.
const mostTreeItems = 200_000

type itemizeArguments struct{ Tree, Ensemble bool }

func (c *clusterPlan) itemizeTasks() []taskPlan {
	a := itemizeArguments{Tree: c.fitted.Tree && !c.summary.GetApproximate() && c.prepared.Items <= mostTreeItems, Ensemble: c.options.GetMatrix()}
	if !a.Tree && !a.Ensemble {
		return nil
	}
	return []taskPlan{{
		step: stepItemize, datasets: map[string]*nodev1.StoredDataset{Main: c.work.GetDatasets()[Main]}, arguments: a,
		inputs: c.blobs.only(blobRecipe, blobFit, blobPartitions, outputModel),
		memory: 32<<20 + 3*totalSize(c.blobs[outputModel]) + int64(c.prepared.Items)*(128+8*int64(c.summary.GetRuns())),
	}}
}

func itemize(ctx context.Context, t *task, a itemizeArguments) (none, error) {
	l, err := t.labeller(ctx)
	if err != nil {
		return none{}, err
	}
	var runs trainedRuns
	if a.Ensemble {
		if runs, err = t.trainedRuns(ctx, make([]float64, len(l.fitted)), l.fit.GetVoters()...); err != nil {
			return none{}, err
		}
	}
	var points []int32
	var labels []uint16
	if a.Ensemble {
		labels = memory.Table[uint16](l.source.Rows(), runs.counted.Runs())[:0]
	}
	err = l.eachMatched(ctx, func(chunk matchedChunk, _ int) error {
		if points = append(points, chunk.points...); !a.Ensemble {
			return nil
		}
		rows, err := l.baseLabels(chunk, runs.counted)
		labels = append(labels, rows.Data...)
		return err
	})
	if err != nil {
		return none{}, err
	}
	if a.Ensemble {
		runs.counted.Labels.Data = labels
		if err := t.write(ctx, blobEnsemble, wire.EncodeEnsemble(runs.counted)); err != nil {
			return none{}, err
		}
	}
	if !a.Tree {
		return none{}, nil
	}
	return none{}, t.writeTree(ctx, outputTree, itemTree(l.fit, points))
}

// baseLabels returns every run's label for each row of a chunk, given those of the fitted points.
func (l *labeller) baseLabels(chunk matchedChunk, fitted *consensus.Ensemble) (matrix.Dense[uint16], error) {
	labels := matrix.Dense[uint16]{Rows: chunk.Rows, Cols: fitted.Runs(), Data: memory.Filled[uint16](chunk.Rows, fitted.Runs(), consensus.Missing)}
	for row, point := range chunk.points {
		if point >= 0 {
			copy(labels.Row(row), fitted.Labels.Row(int(point)))
		}
	}
	if len(chunk.others) == 0 {
		return labels, nil
	}
	m, err := l.model()
	if err != nil {
		return labels, err
	}
	assigned := m.BaseLabels(chunk.Dense, chunk.others)
	for i, row := range chunk.others {
		copy(labels.Row(int(row)), assigned.Row(i))
	}
	return labels, nil
}

// itemTree takes each item's fitted point, or -1.
func itemTree(fit *nodev1.Fit, points []int32) hierarchy.Tree {
	leafOf, merges := packed.Values[int32](fit.GetLeaves()), packed.Values[int32](fit.GetMerges())
	var edges []hierarchy.Edge
	for i, height := range packed.Values[float64](fit.GetHeights()) {
		edges = append(edges, hierarchy.Edge{A: int(merges[2*i]), B: int(merges[2*i+1]), Height: height})
	}
	leaves := slices.Clone(points)
	for item, point := range points {
		if point >= 0 {
			leaves[item] = leafOf[point]
		}
	}
	return consensus.SpreadTree(edges, leaves)
}
