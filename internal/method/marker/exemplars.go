package marker

import (
	"cmp"
	"slices"

	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
)

// Exemplars returns up to n typical items of each of the groups 0 to K−1: those whose points are nearest to its mean.
// The members of at least its median confidence come first, as the middle of a curved cluster may lie at another's edge.
// Of equal points only one is taken, and no item of weight 0.
func Exemplars(items Items, points matrix.Dense[float32], confidences []float32, n int) [][]int32 {
	items = items.scaled()
	groups, exemplars := numbering.Group(items.Groups, items.K+1), make([][]int32, items.K)
	distances := make([]float64, points.Rows)
	for group := range exemplars {
		members := slices.DeleteFunc(groups.Of(group), func(item int32) bool { return !(items.Weights[item] > 0) })
		if len(members) == 0 {
			continue
		}
		mean := meanOf(points, members, items.Weights)
		for _, item := range members {
			for j, v := range points.Row(int(item)) {
				distances[item] += float64((float64(v) - mean[j]) * (float64(v) - mean[j]))
			}
		}
		median := slices.Sorted(slices.Values(matrix.Pick(confidences, members)))[(len(members)-1)/2]
		doubt := func(item int32) int {
			if confidences[item] < median {
				return 1
			}
			return 0
		}
		slices.SortFunc(members, func(a, b int32) int {
			return cmp.Or(doubt(a)-doubt(b), cmp.Compare(distances[a], distances[b]), int(a-b))
		})
		for _, item := range members {
			same := func(other int32) bool { return slices.Equal(points.Row(int(item)), points.Row(int(other))) }
			if len(exemplars[group]) < n && !slices.ContainsFunc(exemplars[group], same) {
				exemplars[group] = append(exemplars[group], item)
			}
		}
	}
	return exemplars
}

func meanOf(points matrix.Dense[float32], members []int32, weights []float64) []float64 {
	mean, total := make([]float64, points.Cols), matrix.Sum(matrix.Pick(weights, members))
	for _, item := range members {
		share := weights[item] / total
		for j, v := range points.Row(int(item)) {
			mean[j] += float64(share * float64(v))
		}
	}
	return mean
}
