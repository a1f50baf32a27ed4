package job

import (
	"cmp"
	"context"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/num/distance"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// proximityShape is what a plan knows of a dataset's proximities before they are loaded.
type proximityShape struct {
	items    int
	features int   // 0 for a matrix
	memory   int64 // that task.proximities needs
	extra    int64 // that it may need beyond that
	borrowed bool  // whether a matrix may have to be copied before it is changed
}

// bytesPerObserved is for a cell as stored, loaded, transformed, selected and tiled.
const bytesPerObserved = 40

// under lowers the memory for sparse observations, if the metric and the preparation leave them sparse.
func (s proximityShape) under(metric distance.Metric, work *nodev1.Work, role string) proximityShape {
	const bytesPerEntry, copies = 8, 16 // as stored, and then in double precision: listed twice, or folded with four zeros
	o, size := work.GetSpec().GetPreparation(), storedSize(work.GetDatasets()[role])
	share := float64(size) / bytesPerEntry / float64(s.items) / float64(s.features)
	if o.GetScale()+o.GetPca()+o.GetMissing() == "" && len(o.GetCategorical()) == 0 && metric.StaysSparse(s.features, share) {
		s.memory += copies*size - bytesPerObserved*int64(s.items)*int64(s.features)
	}
	return s
}

const stepHolds = "holds"

// holdsStep tells what the task's one dataset holds.
func holdsStep() step {
	return stepOf(func(ctx context.Context, t *task, role string) (string, error) {
		source, err := t.source(ctx, role)
		if err != nil {
			return "", err
		}
		return t.preparation().Holds(source.Schema), nil
	})
}

// planProximities finds the shape, by stepHolds if only the schema can tell it.
func planProximities(p *planner, role string) (proximityShape, error) {
	stored := p.work.GetDatasets()[role]
	rows, numbers, holds := rowCount(stored), int(stored.GetNumberColumns()), p.work.GetSpec().GetPreparation().GetInput()
	if _, err := distance.ItemsOfShape(rows, numbers); holds == "" && err == nil {
		plan := taskPlan{step: stepHolds, datasets: map[string]*nodev1.StoredDataset{role: {Schema: stored.GetSchema()}}, arguments: role}
		if holds, _, err = runSerial[string](p, "prepare", plan); err != nil {
			return proximityShape{}, err
		}
	}
	const fixed, bytesPerItem = 32 << 20, 1000
	if cmp.Or(holds, dataset.Observations) == dataset.Observations {
		memory := fixed + int64(rows)*int64(bytesPerItem+bytesPerObserved*columnCount(stored))
		return proximityShape{items: rows, features: columnCount(stored), memory: memory, extra: p.tableMemory(stored, bytesPerObserved)}, nil
	}
	n := rows
	if distance.IsCondensed(rows, numbers) {
		n, _ = distance.Items(rows * numbers)
	}
	memory := fixed + bytesPerItem*int64(n) + min(matrixBytes(n), 8*int64(rows)*int64(numbers))
	return proximityShape{items: n, memory: memory, borrowed: distance.MayBorrow(rows, numbers)}, nil
}

// matrixBytes returns the size of the condensed matrix of n items.
func matrixBytes(n int) int64 { return 8 * int64(distance.Pairs(n)) }
