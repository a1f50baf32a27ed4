package cluster

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// trainedRuns is the input BlobPartitions, joined.
type trainedRuns struct {
	// counted has gaps where a run's unsampled points do not count; complete has none.
	counted, Complete *consensus.Ensemble
	runs              []*nodev1.Partition
}

// ReadRuns reads the given runs or, given none, all.
func ReadRuns(ctx context.Context, t *plan.Task, weights []float64, only ...int32) (trainedRuns, error) {
	runs, err := readPartitions(ctx, t)
	if err != nil {
		return trainedRuns{}, err
	}
	runs = picked(runs, only)
	complete := ensembleOf(runs, weights)
	rule := resamplingOf(t.Spec().GetCluster()).Unsampled
	if rule == ensemble.UnsampledAssign {
		return trainedRuns{complete, complete, runs}, nil
	}
	counted := *complete
	counted.Labels.Data, counted.Pairwise = slices.Clone(complete.Labels.Data), rule == ensemble.UnsampledSkip
	for r, run := range runs {
		for _, point := range packed.Values[int32](run.GetUnsampled()) {
			counted.Labels.Row(int(point))[r] = consensus.Missing
		}
	}
	return trainedRuns{&counted, complete, runs}, nil
}

func ensembleOf(runs []*nodev1.Partition, weights []float64) *consensus.Ensemble {
	e, columns := &consensus.Ensemble{Weights: weights}, make([][]uint16, len(runs))
	for r, run := range runs {
		columns[r] = packed.Values[uint16](run.GetLabels())
		e.Clusters = append(e.Clusters, int(run.GetClusters()))
	}
	e.Labels = consensus.Transpose(columns)
	return e
}

func readPartitions(ctx context.Context, t *plan.Task) (runs []*nodev1.Partition, err error) {
	for _, blob := range t.Input(BlobPartitions) {
		var partitions nodev1.Partitions
		if err := t.Read(ctx, blob, &partitions); err != nil {
			return nil, err
		}
		runs = append(runs, partitions.GetRuns()...)
	}
	return runs, nil
}

// Remoteness returns each point's held-out mean over the given runs or, given none, over all.
func (r trainedRuns) Remoteness(only ...int32) []float32 {
	return r.heldOut((*nodev1.Partition).GetRemoteness, only)
}

func (r trainedRuns) heldOut(halves func(*nodev1.Partition) []byte, only []int32) []float32 {
	var columns [][]uint16
	for _, run := range picked(r.runs, only) {
		columns = append(columns, packed.Values[uint16](halves(run)))
	}
	return model.HeldOut(columns)
}

func picked(runs []*nodev1.Partition, only []int32) []*nodev1.Partition {
	if len(only) == 0 {
		return runs
	}
	return matrix.Pick(runs, only)
}
