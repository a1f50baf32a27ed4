package fusion

import (
	"cmp"
	"math"
	"slices"

	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/matrix"
)

// Split is a branching in a tree of the clusters.
type Split struct {
	Left, Right []int32   // the clusters on each side, ascending
	Separations []float64 // by table
}

// Supports reports whether table t separates the sides by at least one deviation, and by a third as much as any table.
func (s Split) Supports(t int) bool { return s.Separations[t] >= max(1, slices.Max(s.Separations)/3) }

// branch is some clusters, with their mean in the fused space.
type branch struct {
	clusters []int32
	size     float64
	mean     []float64
}

// Splits builds Ward's tree of the largest clusters, and returns its branchings from the root down. The clusters count
// from 1, with 0 for none, and sums has the sum of the fused points of each.
func Splits(tables []Table, sums matrix.Dense[float64], clusters []int32) (splits []Split) {
	const maxClusters = 20
	branches := make([]branch, sums.Rows)
	for _, cluster := range clusters {
		branches[cluster].size++
	}
	for c := range branches {
		branches[c].clusters, branches[c].mean = []int32{int32(c)}, slices.Clone(sums.Row(c))
		for j := range sums.Cols {
			branches[c].mean[j] /= branches[c].size
		}
	}
	branches = slices.DeleteFunc(branches[1:], func(b branch) bool { return b.size == 0 })
	slices.SortStableFunc(branches, func(a, b branch) int { return cmp.Compare(b.size, a.size) })
	for branches = branches[:min(len(branches), maxClusters)]; len(branches) > 1; {
		i, j := closest(branches)
		split := Split{Left: branches[i].clusters, Right: branches[j].clusters}
		for _, table := range tables {
			split.Separations = append(split.Separations, split.separation(table, clusters))
		}
		splits = append(splits, split)
		branches[i] = joined(branches[i], branches[j])
		branches = slices.Delete(branches, j, j+1)
	}
	slices.Reverse(splits)
	return splits
}

func closest(branches []branch) (first, second int) {
	least := math.Inf(1)
	for j, b := range branches {
		for i, a := range branches[:j] {
			if cost := a.size * b.size / (a.size + b.size) * matrix.SquaredDistance(a.mean, b.mean); cost < least {
				least, first, second = cost, i, j
			}
		}
	}
	return first, second
}

func joined(a, b branch) branch {
	both := branch{slices.Sorted(slices.Values(slices.Concat(a.clusters, b.clusters))), a.size + b.size, slices.Clone(a.mean)}
	for j := range both.mean {
		both.mean[j] += float64(b.size / both.size * (b.mean[j] - a.mean[j]))
	}
	return both
}

// separation returns how many standard deviations apart the sides lie in a table, along the line between their means.
// Each half of the items is measured along the line that the other half gives, so noise gives about 0 however wide
// the table is. So does a table that has under four items of a side.
func (s Split) separation(table Table, clusters []int32) float64 {
	const minItems, maxItems, most = 4, 2000, 99
	var rows, groups []int32 // a group is 2·side + half
	for side, members := range [][]int32{s.Left, s.Right} {
		var all []int32
		for item, row := range table.Rows {
			if row >= 0 && slices.Contains(members, clusters[item]) {
				all = append(all, row)
			}
		}
		if len(all) < minItems {
			return 0
		}
		for n, taken := 0, min(len(all), maxItems); n < taken; n++ {
			rows, groups = append(rows, all[n*len(all)/taken]), append(groups, int32(2*side+n%2))
		}
	}
	points := table.Points.Select(rows)
	means := matrix.Convert[float64](kmeans.Means(points, slices.Repeat([]float64{1}, len(rows)), groups, 4))
	var lines [2][]float64
	for half := range lines {
		lines[half] = slices.Clone(means.Row(3 - half))
		for j, v := range means.Row(1 - half) {
			lines[half][j] -= v
		}
	}
	var along [4][]float64
	for i, group := range groups {
		along[group] = append(along[group], matrix.Dot(matrix.Convert[float64](points.Span(i, i+1)).Data, lines[group%2]))
	}
	sum := 0.0
	for half := range 2 {
		left, leftDeviation := matrix.MeanAndDeviation(along[half])
		right, rightDeviation := matrix.MeanAndDeviation(along[2+half])
		if left != right {
			sum += max(-most, min(most, math.Sqrt2*(right-left)/math.Hypot(leftDeviation, rightDeviation)))
		}
	}
	return max(0, sum/2)
}
