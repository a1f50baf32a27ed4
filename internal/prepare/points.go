package prepare

import (
	"cmp"
	"context"
	"slices"

	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/parallel"
)

// Points is distinct prepared rows, in the order of their keys, which is as good as random.
type Points struct {
	matrix.Dense[float32]
	Weights []float64 // how many items, times their weights, each stands for
	Keys    []uint64
}

// Find returns the point that has a key of Block.Keys, if one does.
func (p *Points) Find(key uint64) (int, bool) { return slices.BinarySearch(p.Keys, key) }

// Reorder returns a copy in another order, in which Find does not work.
func (p *Points) Reorder(order []int32) Points {
	reordered := Points{p.Select(order), make([]float64, len(order)), make([]uint64, len(order))}
	for i, from := range order {
		reordered.Weights[i], reordered.Keys[i] = p.Weights[from], p.Keys[from]
	}
	return reordered
}

// prepareRows takes usable rows through the whole recipe, on all cores.
func prepareRows(ctx context.Context, b *Binding, rows []rowRef) (matrix.Dense[float32], error) {
	const spanRows = 96
	prepared := matrix.New[float32](len(rows), b.recipe.Width())
	return prepared, parallel.With(ctx, (len(rows)+spanRows-1)/spanRows, func() func(int) error {
		t := b.transformer()
		return func(span int) error {
			lo := span * spanRows
			return t.prepare(prepared.Span(lo, min(lo+spanRows, len(rows))), func(i int) (rowRef, bool, error) { return rows[lo+i], true, nil })
		}
	})
}

// pointsOf prepares a sample, and merges the rows that come out equal. It also returns the key of each row.
func pointsOf(ctx context.Context, b *Binding, s sample) (Points, []uint64, error) {
	prepared, err := prepareRows(ctx, b, s.rows)
	if err != nil {
		return Points{}, nil, err
	}
	keys := make([]uint64, prepared.Rows)
	if err := parallel.Spans(ctx, len(keys), 2048, func(lo, hi int) { hashPoints(keys[lo:hi], prepared.Span(lo, hi)) }); err != nil {
		return Points{}, nil, err
	}
	order := make([]int32, len(keys))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(keys[a], keys[b]), int(a-b)) })
	var points Points
	distinct := order[:0]
	for _, i := range order {
		if last := len(distinct) - 1; last >= 0 && points.Keys[last] == keys[i] {
			points.Weights[last] += s.weights[i]
			continue
		}
		distinct, points.Keys, points.Weights = append(distinct, i), append(points.Keys, keys[i]), append(points.Weights, s.weights[i])
	}
	points.Dense = prepared.Select(distinct)
	return points, keys, nil
}
