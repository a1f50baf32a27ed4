package distance

import (
	"context"
	"sync"

	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

const (
	quickFeatures = 48  // are folded in less time than a stored distance takes to fetch
	wideFeatures  = 256 // take so long to fold that the rest of a distance's work hardly counts
)

// folded is the rule of a metric that folds one term over the features.
func folded(term kernel.Term) rule {
	return func(_ context.Context, x observations, _ Metric) (*Points, error) { return foldedPoints(term, x), nil }
}

func foldedPoints(term kernel.Term, x observations) *Points {
	if x.Cols >= wideFeatures {
		return widePoints(term, x)
	}
	p := newPoints(x, func(rows matrix.Dense[float64]) filler { return folder(term, rows, rows) })
	p.quick = x.Cols <= quickFeatures && term != kernel.RelativeDifference
	return p
}

// widePoints keeps no copy of the rows but the panel.
func widePoints(term kernel.Term, x observations) *Points {
	// All the rows decide, so that a pair has one distance in every selection.
	multiplies := sync.OnceValue(func() bool { return term == kernel.SquaredDifference && seldomCancels(x.Stream, cancelled) })
	return Points{count: x.Rows, over: func(items []int32) filler {
		panel := NewPanel(x.selected(items).Stream)
		if multiplies() {
			return fromProducts(panel.folder(kernel.Product), panel.folder(term), panel.squaredNorms(), cancelled)
		}
		return panel.folder(term)
	}}.ready()
}

// after is the rule that compares what a transform has made of the observations.
func after(change transform, compare rule) rule {
	return func(ctx context.Context, x observations, m Metric) (*Points, error) {
		rows, err := change(ctx, x)
		if err != nil {
			return nil, err
		}
		return compare(ctx, inMemory(rows), m)
	}
}

func squaredEuclidean(ctx context.Context, x observations, _ Metric) (*Points, error) {
	if err := checkRowSpread(x); err != nil {
		return nil, err
	}
	rows, err := compress(ctx, x)
	if err != nil {
		return nil, err
	}
	p := foldedPoints(kernel.SquaredDifference, x)
	if rows != nil {
		p = rows.points()
	}
	p.coordinates = x
	return p, nil
}

func euclidean(ctx context.Context, x observations, m Metric) (*Points, error) {
	p, err := squaredEuclidean(ctx, x, m)
	if err == nil {
		p.rooted = true
	}
	return p, err
}

// changing is the rule of the squared distance between what a quick change makes of each row.
func changing(change rowChange) rule {
	return func(ctx context.Context, x observations, _ Metric) (*Points, error) {
		changed, err := x.changed(ctx, change)
		p := foldedPoints(kernel.SquaredDifference, changed)
		p.coordinates = changed
		return p, err
	}
}

func cosine(ctx context.Context, x observations, m Metric) (*Points, error) {
	rows, err := compress(ctx, x)
	if err != nil {
		return nil, err
	}
	if rows == nil {
		return changing(direction)(ctx, x, m)
	}
	for i, row := range rows {
		if err := direction(i, row.values); err != nil {
			return nil, err
		}
	}
	return rows.points(), nil
}

// hamming compares whole numbers, which are equal or at least 1 apart.
func hamming(_ context.Context, codes observations, _ Metric) (*Points, error) {
	p := newPoints(codes, averaged)
	p.quick = codes.Cols <= quickFeatures
	return p, nil
}
