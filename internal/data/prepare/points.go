package prepare

import (
	"cmp"
	"context"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/matrix"
)

// Points is distinct prepared rows, in the order of their keys, which is as good as random.
type Points struct {
	matrix.Dense[float32]
	Weights []float64 // how many items, times their weights, each stands for
	Keys    []uint64
	// Residuals are those that the points would have as new rows of a Block.
	Residuals []float32
}

// Reorder returns a copy that has the given points, in the order given.
func (p *Points) Reorder(order []int32) Points {
	picked := Points{Dense: p.Select(order), Weights: matrix.Pick(p.Weights, order), Keys: matrix.Pick(p.Keys, order)}
	if p.Residuals != nil {
		picked.Residuals = matrix.Pick(p.Residuals, order)
	}
	return picked
}

// Append adds other points of the same width.
func (p *Points) Append(other Points) {
	p.Dense = matrix.Dense[float32]{Rows: p.Rows + other.Rows, Cols: other.Cols, Data: append(p.Data, other.Data...)}
	p.Weights, p.Keys = append(p.Weights, other.Weights...), append(p.Keys, other.Keys...)
	p.Residuals = append(p.Residuals, other.Residuals...)
}

// prepareRows takes n usable rows through the whole recipe, on all cores. They have no weights.
func prepareRows(ctx context.Context, b *Binding, n int, row func(i int) rowRef) (Points, error) {
	const spanRows = 96
	prepared := Points{Dense: matrix.New[float32](n, b.recipe.Width()), Keys: make([]uint64, n), Residuals: b.recipe.NewResiduals(n)}
	return prepared, parallel.With(ctx, (n+spanRows-1)/spanRows, func() func(int) error {
		t := b.transformer()
		return func(span int) error {
			lo := span * spanRows
			residuals := prepared.Residuals[min(lo, len(prepared.Residuals)):]
			return t.prepare(prepared.Span(lo, min(lo+spanRows, n)), residuals, prepared.Keys[lo:], func(i int) (rowRef, bool, error) { return row(lo + i), true, nil })
		}
	})
}

// pointsOf prepares a sample, and merges the rows that come out equal. It also returns the key of each row.
func pointsOf(ctx context.Context, b *Binding, s sample) (Points, []uint64, error) {
	prepared, err := prepareRows(ctx, b, len(s.rows), s.row)
	if err != nil {
		return Points{}, nil, err
	}
	keys := prepared.Keys
	order := matrix.Count(len(keys))
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(keys[a], keys[b]), int(a-b)) })
	prepared.Weights = slices.Clone(s.weights)
	distinct := order[:0]
	for _, i := range order {
		if last := len(distinct) - 1; last >= 0 && keys[distinct[last]] == keys[i] {
			prepared.Weights[distinct[last]] += s.weights[i]
		} else {
			distinct = append(distinct, i)
		}
	}
	return prepared.Reorder(distinct), keys, nil
}
