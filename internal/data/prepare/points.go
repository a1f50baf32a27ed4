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
}

// Reorder returns a copy in another order.
func (p *Points) Reorder(order []int32) Points {
	return Points{p.Select(order), matrix.Pick(p.Weights, order), matrix.Pick(p.Keys, order)}
}

// prepareRows takes n usable rows through the whole recipe, on all cores. It also returns their keys.
func prepareRows(ctx context.Context, b *Binding, n int, row func(i int) rowRef) (matrix.Dense[float32], []uint64, error) {
	const spanRows = 96
	prepared, keys := matrix.New[float32](n, b.recipe.Width()), make([]uint64, n)
	return prepared, keys, parallel.With(ctx, (n+spanRows-1)/spanRows, func() func(int) error {
		t := b.transformer()
		return func(span int) error {
			lo := span * spanRows
			return t.prepare(prepared.Span(lo, min(lo+spanRows, n)), keys[lo:], func(i int) (rowRef, bool, error) { return row(lo + i), true, nil })
		}
	})
}

// pointsOf prepares a sample, and merges the rows that come out equal. It also returns the key of each row.
func pointsOf(ctx context.Context, b *Binding, s sample) (Points, []uint64, error) {
	prepared, keys, err := prepareRows(ctx, b, len(s.rows), s.row)
	if err != nil {
		return Points{}, nil, err
	}
	order := matrix.Count(len(keys))
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(keys[a], keys[b]), int(a-b)) })
	var points Points
	distinct := order[:0]
	for _, i := range order {
		if last := len(distinct) - 1; last >= 0 && points.Keys[last] == keys[i] {
			points.Weights[last] += s.weights[i]
			continue
		}
		distinct = append(distinct, i)
		points.Keys = append(points.Keys, keys[i])
		points.Weights = append(points.Weights, s.weights[i])
	}
	points.Dense = prepared.Select(distinct)
	return points, keys, nil
}
