package marker

import (
	"math"

	"github.com/concord/concord/internal/num/score"
)

// Association is how an annotation goes with the groups.
type Association struct {
	Effect float64 // from 0 to 1
	PValue float64 // NaN if the annotation or the group is the same for all the items that have a value
}

var noAssociation = Association{PValue: math.NaN()}

// OfCategories returns Cramér's V and Pearson's χ² test. Levels count from 0, and a negative one is missing.
func OfCategories(items Items, levels []int32) Association {
	table := score.Cross(items.Groups, levels, items.scaled().Weights)
	rows, columns := score.Used(table.Rows), score.Used(table.Cols)
	if rows < 2 || columns < 2 {
		return noAssociation
	}
	tested := score.Cross(items.Groups, levels, items.forTests().Weights)
	return Association{
		Effect: min(1, math.Sqrt(phiSquared(table)/float64(min(rows, columns)-1))),
		PValue: chiSquaredTail(tested.Total*phiSquared(tested), (rows-1)*(columns-1)),
	}
}

// phiSquared returns χ² / n = Σ count² / (row · column) − 1.
func phiSquared(table *score.Table) float64 {
	sum := 0.0
	for _, cell := range table.Cells {
		sum += float64(cell.Count / table.Rows[cell.Row] * (cell.Count / table.Cols[cell.Col]))
	}
	return max(0, sum-1)
}

// OfNumbers returns the correlation ratio η of the ranks, and Kruskal and Wallis's
// test, whose statistic is (n − 1)·η². NaN is a missing value.
func OfNumbers(items Items, values []float64) Association {
	etaSquared, groups := rankRatio(items, values)
	if groups < 2 {
		return noAssociation
	}
	items = items.forTests()
	n := 0.0
	for i, value := range values {
		if !math.IsNaN(value) {
			n += items.Weights[i]
		}
	}
	tested, _ := rankRatio(items, values)
	return Association{Effect: min(1, math.Sqrt(etaSquared)), PValue: chiSquaredTail((n-1)*tested, groups-1)}
}

// rankRatio returns the share of the ranks' variance that lies between the groups,
// and how many groups have values. If the values are all the same, it counts none.
func rankRatio(items Items, values []float64) (etaSquared float64, groups int) {
	r := newRanker(items)
	for i, value := range values {
		if value != 0 {
			r.set(int32(i), value)
		}
	}
	r.rank()
	if !r.varies() {
		return 0, 0
	}
	between := 0.0
	for group, weight := range r.weights {
		if weight > 0 {
			between += r.rankSums[group] * r.rankSums[group] / weight
			groups++
		}
	}
	return between / (cube(r.total) * r.untied / 12), groups
}
