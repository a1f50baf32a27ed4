package prepare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/matrix"
)

// moments holds weighted sums of a column's nonzero values, shifted by the first of them to avoid cancellation.
type moments struct{ shift, weight, sum, squares, missing float64 }

func (m *moments) add(value, weight float64) {
	if math.IsNaN(value) {
		m.missing += weight
		return
	}
	if m.weight == 0 {
		m.shift = value
	}
	d := value - m.shift
	m.weight += weight
	m.sum += weight * d
	m.squares += weight * d * d
}

// variance returns the weighted population variance, where the weight that was not added belongs to zeros.
func (m moments) variance(total float64) float64 {
	if m.weight == 0 {
		return 0
	}
	total -= m.missing
	mean := m.shift + m.sum/m.weight
	return (m.squares - m.sum*m.sum/m.weight + mean*mean*m.weight*max(total-m.weight, 0)/total) / total
}

// topVariable returns, ascending, the n Numbers of largest variance after normalising. With batches, it is the
// variance within them.
func topVariable(ctx context.Context, b *Binding, s sample, n int) ([]int32, error) {
	parts := []sample{s}
	if b.recipe.Batches != nil {
		_, parts = b.byBatch(s)
	}
	order, variances := matrix.Count(len(b.numbers)), make([]float64, len(b.numbers))
	for _, part := range parts {
		if err := addVariances(ctx, variances, b, part, matrix.Sum(part.weights)/matrix.Sum(s.weights)); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(variances[b], variances[a]), cmp.Compare(a, b)) })
	slices.Sort(order[:n])
	return order[:n], nil
}

// addVariances adds a share of each Number's variance in a sample to dst.
func addVariances(ctx context.Context, dst []float64, b *Binding, s sample, share float64) error {
	const batchRows = 512
	columns := make([]moments, len(b.numbers))
	batch := make([][]entry, batchRows)
	total := 0.0
	for lo := 0; lo < len(s.rows); lo += batchRows {
		rows := s.rows[lo:min(lo+batchRows, len(s.rows))]
		err := parallel.With(ctx, len(rows), func() func(int) error {
			reader := rowChecker{Binding: b}
			return func(i int) error {
				reader.entries = batch[i]
				batch[i] = reader.normalised(rows[i])
				return nil
			}
		})
		if err != nil {
			return err
		}
		for i, entries := range batch[:len(rows)] {
			total += s.weights[lo+i]
			for _, e := range entries {
				columns[e.column].add(e.value, s.weights[lo+i])
			}
		}
	}
	for j := range dst {
		dst[j] += float64(share * columns[j].variance(total))
	}
	return nil
}
