package consensus

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/score"
)

// Agreement says how well labels agree with the runs of an ensemble.
type Agreement struct {
	// ANMI is the mean NMI with the runs, each weighted by the items that it
	// labels (Strehl and Ghosh 2002).
	ANMI float64
	// Together is, for each cluster, the mean number of its ordered pairs of items
	// that a run labels alike.
	Together []float64
}

// Agree compares labels, none Aside, with every run.
func (e *Ensemble) Agree(ctx context.Context, labels []int32) (Agreement, error) {
	const batch = 8 // runs read in one pass over the rows
	k := int(slices.Max(labels)) + 1
	batches := (e.Runs() + batch - 1) / batch
	informations, totals, together := make([]float64, batches), make([]float64, batches), matrix.New[float64](batches, k)
	err := parallel.With(ctx, batches, func() func(int) error {
		columns := matrix.New[int32](min(batch, e.Runs()), e.Items())
		return func(b int) error {
			lo, hi := b*batch, min(e.Runs(), (b+1)*batch)
			for i := range e.Items() {
				for j, label := range e.Labels.Row(i)[lo:hi] {
					columns.Data[j*columns.Cols+i] = int32(label+1) - 1 // Missing wraps round to −1
				}
			}
			for j := range hi - lo {
				table := score.Cross(labels, columns.Row(j), e.Weights)
				informations[b], totals[b] = informations[b]+float64(table.Total*table.NMI()), totals[b]+table.Total
				for _, cell := range table.Cells {
					together.Row(b)[cell.Row] += float64(cell.Count * (cell.Count - 1))
				}
			}
			return nil
		}
	})
	a := Agreement{matrix.Sum(informations) / matrix.Sum(totals), make([]float64, k)}
	for at, pairs := range together.Data {
		a.Together[at%k] += pairs
	}
	for c := range a.Together {
		a.Together[c] /= float64(e.Runs())
	}
	return a, err
}
