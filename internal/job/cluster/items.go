package cluster

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/plan"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

type itemizeArguments struct{ Tree, Ensemble bool }

func (c *clusterPlan) itemizeTasks() []plan.Call[plan.None] {
	a := itemizeArguments{Tree: c.fitted.Tree && !c.summary.GetApproximate() && c.prepared.Items <= ensemble.MaxTreeItems, Ensemble: c.options.GetMatrix()}
	if !a.Tree && !a.Ensemble {
		return nil
	}
	return []plan.Call[plan.None]{stepItemize.Call(a, plan.Needs{
		Datasets: c.MainData(),
		Inputs:   c.blobs.Only(plan.BlobRecipe, ensemble.BlobFit, BlobPartitions, plan.OutputModel),
		Memory:   32<<20 + 3*plan.TotalSize(c.blobs[plan.OutputModel]) + int64(c.prepared.Items)*(128+8*int64(c.summary.GetRuns())),
	})}
}

var stepItemize = plan.NewStep("itemize", itemize)

// itemize carries the tree and the ensemble from the fitted points, which are
// distinct and in an order of their own, over to the items in input order.
func itemize(ctx context.Context, t *plan.Task, a itemizeArguments) (plan.None, error) {
	l, err := ensemble.NewLabeller(ctx, t)
	if err != nil {
		return plan.None{}, err
	}
	var runs trainedRuns
	if a.Ensemble {
		if runs, err = ReadRuns(ctx, t, make([]float64, len(l.Fitted)), l.Fit.GetVoters()...); err != nil {
			return plan.None{}, err
		}
	}
	var points []int32
	var labels []uint16
	if a.Ensemble {
		labels = memory.Table[uint16](l.Source.Rows(), runs.counted.Runs())[:0]
	}
	err = l.EachMatched(ctx, func(chunk ensemble.MatchedChunk, _ int) error {
		if points = append(points, chunk.Points...); !a.Ensemble {
			return nil
		}
		rows, err := baseLabels(l, chunk, runs.counted.Labels, func(m *wire.StoredModel) []model.Run { return m.Runs })
		labels = append(labels, rows.Data...)
		return err
	})
	if err != nil {
		return plan.None{}, err
	}
	if a.Ensemble {
		runs.counted.Labels.Data = labels
		if err := t.Write(ctx, ensemble.BlobEnsemble, wire.EncodeEnsemble(runs.counted)); err != nil {
			return plan.None{}, err
		}
	}
	if !a.Tree {
		return plan.None{}, nil
	}
	return plan.None{}, t.WriteTree(ctx, plan.OutputTree, itemTree(l.Fit, points))
}

// baseLabels returns some runs' labels for each row of a chunk, given those of the fitted points, and where the model has those runs.
func baseLabels(l *ensemble.Labeller, chunk ensemble.MatchedChunk, fitted matrix.Dense[uint16], runsIn func(*wire.StoredModel) []model.Run) (matrix.Dense[uint16], error) {
	labels := matrix.Dense[uint16]{Rows: chunk.Rows, Cols: fitted.Cols, Data: memory.Filled[uint16](chunk.Rows, fitted.Cols, consensus.Missing)}
	for row, point := range chunk.Points {
		if point >= 0 {
			copy(labels.Row(row), fitted.Row(int(point)))
		}
	}
	if len(chunk.Others) == 0 {
		return labels, nil
	}
	m, err := l.Model()
	if err != nil {
		return labels, err
	}
	assigned := (&model.Model{Runs: runsIn(m)}).BaseLabels(chunk.Dense, chunk.Others)
	for i, row := range chunk.Others {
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
