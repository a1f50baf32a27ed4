// Package rare finds the small clusters that a sample has missed, among the items that its model explains worst.
package rare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/method/neighbour"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
)

const (
	// MinSize is the fewest items of a group, and maxKept the most that are returned of one.
	MinSize, maxKept = 20, 100
	// neighbours is the k of the mutual nearest-neighbour graph.
	neighbours = 10
	// maxRadius is the largest radius of a group, as a share of its distance from the model, unless a known cluster may be as wide.
	maxRadius = 0.6
	// A group is isolated if the ball of margin times its radius holds at most maxCrowd times its items.
	margin, maxCrowd = 1.2, 1.6
)

// Fit is what a model makes of an item.
type Fit struct {
	Distance   float32
	Cluster    int32 // negative for none
	Confidence float32
}

// Find takes the items that lie furthest from a model, their fits, the model's Reach and the sizes of its clusters.
// It returns some items of each group among them and the number of groups, or nothing if the model knows them all.
// A group is a connected component of their mutual nearest-neighbour graph that is compact, isolated, and
// no mere tip of a known cluster's tail.
func Find(ctx context.Context, items matrix.Dense[float32], fits []Fit, reach float32, sizes []int) (members []int32, groups int, err error) {
	if items.Rows < MinSize {
		return nil, 0, nil
	}
	nearest, err := neighbour.Nearest(ctx, items, neighbours)
	if err != nil {
		return nil, 0, err
	}
	forest := hierarchy.NewForest(items.Rows)
	for i := range items.Rows {
		for _, j := range nearest.Row(i) {
			if slices.Contains(nearest.Row(int(j)), int32(i)) {
				forest[forest.Root(i)] = int32(forest.Root(int(j)))
			}
		}
	}
	components := make([][]int32, items.Rows)
	for i := range items.Rows {
		components[forest.Root(i)] = append(components[forest.Root(i)], int32(i))
	}
	distances, anyNew := make([]float32, len(fits)), false
	for i, fit := range fits {
		distances[i] = fit.Distance
	}
	for _, component := range components {
		if len(component) >= MinSize && standsApart(items, distances, reach, component) {
			members = append(members, component[:min(len(component), maxKept)]...)
			groups++
			anyNew = anyNew || !known(matrix.Pick(fits, component), sizes)
		}
	}
	if !anyNew {
		return nil, 0, nil
	}
	return members, groups, nil
}

// known reports whether a group already has a cluster: it is most of one, or the model is sure of a tenth of its items.
func known(group []Fit, sizes []int) bool {
	counts, sure := make([]int, len(sizes)), 0
	for _, fit := range group {
		if fit.Cluster < 0 {
			continue
		}
		if counts[fit.Cluster]++; 2*counts[fit.Cluster] > max(sizes[fit.Cluster], len(group)) {
			return true
		}
		if fit.Confidence > 0.5 {
			sure++
		}
	}
	return 10*sure >= len(group)
}

func standsApart(items matrix.Dense[float32], distances []float32, reach float32, group []int32) bool {
	own := slices.Sorted(slices.Values(matrix.Pick(distances, group)))
	if isTail(own, slices.Min(distances)) {
		return false
	}
	centre := make([]float32, items.Cols)
	for _, i := range group {
		for j, x := range items.Row(int(i)) {
			centre[j] += x / float32(len(group))
		}
	}
	lengths := make([]float64, items.Rows)
	for i := range lengths {
		lengths[i] = math.Sqrt(matrix.SquaredDistance(items.Row(i), centre))
	}
	radii := slices.SortedFunc(slices.Values(matrix.Pick(lengths, group)), cmp.Compare)
	edge := margin * radii[len(radii)*9/10]
	inside := slices.DeleteFunc(lengths, func(length float64) bool { return length > edge })
	compact := radii[len(radii)/2] <= float64(max(maxRadius*own[len(own)/2], reach))
	return compact && float64(len(inside)) <= maxCrowd*float64(len(group))
}

// isTail takes a group's ascending distances from the model, and the least that was kept. A tail is densest
// where it was cut off: it crowds at that distance, or it begins near it and thins out away from it.
func isTail(own []float32, cutoff float32) bool {
	least, low, median, high, most := own[0], own[len(own)/10], own[len(own)/2], own[len(own)*9/10], own[len(own)-1]
	crowds := low-cutoff < (high-low)/3
	thins := least-cutoff < (most-least)/2 && median-least < (most-median)/2
	return crowds || thins
}
