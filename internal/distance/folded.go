package distance

import (
	"context"

	"github.com/concord/concord/internal/kernel"
	"github.com/concord/concord/internal/matrix"
)

// quickFeatures are folded in less time than a stored distance takes to fetch.
const quickFeatures = 48

// folded is the rule of a metric that folds one term over the features.
func folded(term kernel.Term) rule {
	return func(_ context.Context, x matrix.Dense[float64], _ Metric) (*Points, error) {
		p := newPoints(x, func(rows matrix.Dense[float64]) filler { return folder(term, rows, rows) })
		p.quick = x.Cols <= quickFeatures && term != kernel.RelativeDifference
		return p, nil
	}
}

// after is the rule that compares what a transform has made of the observations.
func after(change transform, compare rule) rule {
	return func(ctx context.Context, x matrix.Dense[float64], m Metric) (*Points, error) {
		rows, err := change(ctx, x)
		if err != nil {
			return nil, err
		}
		return compare(ctx, rows, m)
	}
}

func squaredEuclidean(ctx context.Context, x matrix.Dense[float64], m Metric) (*Points, error) {
	rows, err := compress(ctx, x)
	if err != nil {
		return nil, err
	}
	var p *Points
	if rows != nil {
		p = rows.points()
	} else if p, err = folded(kernel.SquaredDifference)(ctx, x, m); err != nil {
		return nil, err
	}
	p.coordinates = x
	return p, nil
}

func euclidean(ctx context.Context, x matrix.Dense[float64], m Metric) (*Points, error) {
	p, err := squaredEuclidean(ctx, x, m)
	if err == nil {
		p.rooted = true
	}
	return p, err
}

// cosine spares sparse rows a dense copy.
func cosine(ctx context.Context, x matrix.Dense[float64], m Metric) (*Points, error) {
	rows, err := compress(ctx, x)
	if err != nil {
		return nil, err
	}
	if rows == nil {
		return after(byRow(direction), squaredEuclidean)(ctx, x, m)
	}
	for i, row := range rows {
		if err := direction(i, row.values); err != nil {
			return nil, err
		}
	}
	return rows.points(), nil
}

// hamming compares whole numbers, which are equal or at least 1 apart.
func hamming(_ context.Context, codes matrix.Dense[float64], _ Metric) (*Points, error) {
	p := newPoints(codes, averaged)
	p.quick = codes.Cols <= quickFeatures
	return p, nil
}
