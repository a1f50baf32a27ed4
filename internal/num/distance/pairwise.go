package distance

import (
	"context"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/num/matrix"
)

// A pairRule compares the values that two rows both have, out of so many features, as R's dist
// and cor do. It may change u and v. It returns NaN where the values give no distance.
type pairRule func(u, v []float64, features float64) float64

var pairRules = map[string]pairRule{
	"euclidean":   pairEuclidean,
	"cityblock":   pairCityblock,
	"chebyshev":   pairChebyshev,
	"canberra":    pairCanberra,
	"jaccard":     pairJaccard,
	"correlation": pairCorrelation,
	"spearman":    pairSpearman,
}

// pairwise compares every two rows on the features that neither lacks, and refuses a pair that gets no distance.
func pairwise(ctx context.Context, x observations, metric string) (*Points, error) {
	compare := pairRules[metric]
	if compare == nil {
		names := slices.DeleteFunc(Names(), func(name string) bool { return pairRules[name] == nil })
		return nil, fault.Invalidf("--missing pairwise takes the metrics %s, not %s", strings.Join(names, ", "), metric)
	}
	rows := x.dense()
	if err := checkPairs(ctx, rows, compare); err != nil {
		return nil, err
	}
	return newPoints(inMemory(rows), func(rows matrix.Dense[float64]) filler {
		return rowwise(rows.Rows, func(d []float64, i, j int) {
			u, v := make([]float64, rows.Cols), make([]float64, rows.Cols)
			for b := range d {
				if d[b] = 0; i != j+b {
					d[b] = compareShared(compare, u, v, rows.Row(i), rows.Row(j+b))
				}
			}
		})
	}), nil
}

// compareShared gathers in u and v the values of a and b at the features that both have.
func compareShared(compare pairRule, u, v, a, b []float64) float64 {
	shared := 0
	for f := range a {
		if !math.IsNaN(a[f] + b[f]) {
			u[shared], v[shared] = a[f], b[f]
			shared++
		}
	}
	if shared == 0 {
		return math.NaN()
	}
	return compare(u[:shared], v[:shared], float64(len(a)))
}

// checkPairs tries each pair on its first few features, and on all only if those give no distance.
func checkPairs(ctx context.Context, x matrix.Dense[float64], compare pairRule) error {
	const fewFeatures = 16
	few := min(fewFeatures, x.Cols)
	return inMemory(x).each(ctx, func(i int, row []float64) error {
		u, v := make([]float64, x.Cols), make([]float64, x.Cols)
		for j := i + 1; j < x.Rows; j++ {
			if math.IsNaN(compareShared(compare, u, v, row[:few], x.Row(j)[:few])) && math.IsNaN(compareShared(compare, u, v, row, x.Row(j))) {
				return refuse(i, Whole, "shares too few different values with another row to be compared with it")
			}
		}
		return nil
	})
}

// pairEuclidean, like pairCityblock, scales its sum up to all the features.
func pairEuclidean(u, v []float64, features float64) float64 {
	return math.Sqrt(matrix.SquaredDistance(u, v) * features / float64(len(u)))
}

func pairCityblock(u, v []float64, features float64) float64 {
	return floats.Distance(u, v, 1) * features / float64(len(u))
}

func pairChebyshev(u, v []float64, _ float64) float64 { return floats.Distance(u, v, math.Inf(1)) }

// pairCanberra also takes a feature that is 0 in both rows for missing.
func pairCanberra(u, v []float64, features float64) float64 {
	sum, terms := 0.0, 0.0
	for f := range u {
		if size := math.Abs(u[f]) + math.Abs(v[f]); size > 0 {
			sum += math.Abs(u[f]-v[f]) / size
			terms++
		}
	}
	return sum * features / terms
}

func pairJaccard(u, v []float64, _ float64) float64 {
	either, one := 0.0, 0.0
	for f := range u {
		if u[f] != 0 || v[f] != 0 {
			either++
		}
		if (u[f] != 0) != (v[f] != 0) {
			one++
		}
	}
	return one / max(1, either)
}

func pairCorrelation(u, v []float64, _ float64) float64 {
	centre(u)
	centre(v)
	lengths := math.Sqrt(matrix.Dot(u, u)) * math.Sqrt(matrix.Dot(v, v))
	return max(0, 1-matrix.Dot(u, v)/lengths) // 0/0 stays NaN
}

func pairSpearman(u, v []float64, features float64) float64 {
	rank(u)
	rank(v)
	return pairCorrelation(u, v, features)
}
