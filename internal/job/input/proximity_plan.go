package input

import (
	"cmp"
	"context"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/num/distance"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// proximityShape is what a plan knows of a dataset's proximities before they are loaded.
type proximityShape struct {
	Items    int
	Features int   // 0 for a matrix
	Memory   int64 // that task.proximities needs
	Extra    int64 // that it may need beyond that
	Borrowed bool  // whether a matrix may have to be copied before it is changed
}

// bytesPerObserved is for a cell as stored, loaded, transformed, selected and tiled.
const bytesPerObserved = 40

// Under lowers the memory for sparse observations, if the metric and the preparation leave them sparse.
func (s proximityShape) Under(metric distance.Metric, work *nodev1.Work, role string) proximityShape {
	const bytesPerEntry, copies = 8, 16 // as stored, and then in double precision: listed twice, or folded with four zeros
	o, size := work.GetSpec().GetPreparation(), plan.StoredSize(work.GetDatasets()[role])
	share := float64(size) / bytesPerEntry / float64(s.Items) / float64(s.Features)
	if o.GetScale()+o.GetPca()+o.GetMissing() == "" && len(o.GetCategorical()) == 0 && metric.StaysSparse(s.Features, share) {
		s.Memory += copies*size - bytesPerObserved*int64(s.Items)*int64(s.Features)
	}
	return s
}

var stepHolds = plan.NewStep("holds", findHolds)

// findHolds tells what the task's one dataset holds.
func findHolds(ctx context.Context, t *plan.Task, role string) (string, error) {
	source, err := t.Source(ctx, role)
	if err != nil {
		return "", err
	}
	return Preparation(t).Holds(source.Schema), nil
}

// PlanProximities finds the shape, by a task if only the schema can tell it.
func PlanProximities(p *plan.Planner, role string) (proximityShape, error) {
	stored := p.Work.GetDatasets()[role]
	rows, numbers, holds := plan.RowCount(stored), int(stored.GetNumberColumns()), p.Work.GetSpec().GetPreparation().GetInput()
	if _, err := distance.ItemsOfShape(rows, numbers); holds == "" && err == nil {
		call := stepHolds.Call(role, plan.Needs{Datasets: map[string]*nodev1.StoredDataset{role: {Schema: stored.GetSchema()}}})
		if holds, _, err = plan.RunOne(p, "prepare", call); err != nil {
			return proximityShape{}, err
		}
	}
	const fixed, bytesPerItem = 32 << 20, 1000
	if cmp.Or(holds, dataset.Observations) == dataset.Observations {
		memory := fixed + int64(rows)*int64(bytesPerItem+bytesPerObserved*plan.ColumnCount(stored))
		return proximityShape{Items: rows, Features: plan.ColumnCount(stored), Memory: memory, Extra: p.TableMemory(stored, bytesPerObserved)}, nil
	}
	n := rows
	if distance.IsCondensed(rows, numbers) {
		n, _ = distance.Items(rows * numbers)
	}
	memory := fixed + bytesPerItem*int64(n) + min(plan.MatrixBytes(n), 8*int64(rows)*int64(numbers))
	return proximityShape{Items: n, Memory: memory, Borrowed: distance.MayBorrow(rows, numbers)}, nil
}
