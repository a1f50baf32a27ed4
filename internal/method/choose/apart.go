package choose

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
)

// mayHideSmallClusters reports whether the valleys have chosen many clusters in many dimensions. The runs then give
// too few centroids to the smallest, and a valley between two dozen points is faint.
func (d *decision) mayHideSmallClusters() bool {
	chosen := d.Asked == 0 && d.options.Levels && d.problem.MinSize == 0 && d.K == d.Valleys
	return chosen && d.K >= manyClusters && !lowDimensional(d.problem)
}

// splitApart divides each small one of k clusters into the groups that lie far apart in it.
// It changes the labels, and returns the number of clusters.
func splitApart(ctx context.Context, p consensus.Problem, labels []int32, k int) (int, error) {
	members, splits := numbering.Group(labels, k), make([][]int32, k)
	err := parallel.Try(ctx, k, func(cluster int) (err error) {
		if rows := members.Of(cluster); len(rows) >= 2*minApart && len(rows) <= maxSplit {
			splits[cluster], err = groupsApart(ctx, p.Points.Select(rows))
		}
		return err
	})
	for cluster, groups := range splits {
		for i, group := range groups {
			if group > 0 {
				labels[members.Of(cluster)[i]] = int32(k) + group - 1
			}
		}
		if groups != nil {
			k += int(slices.Max(groups))
		}
	}
	return k, err
}

// groupsApart returns the finest cut of Ward's tree in which every two groups have a separation of minSeparation, or nil.
func groupsApart(ctx context.Context, points matrix.Dense[float32]) ([]int32, error) {
	x := matrix.Convert[float64](points)
	d, err := distance.Condensed(ctx, x, distance.Metric{})
	if err != nil {
		return nil, err
	}
	tree, err := hierarchy.Link(ctx, d, hierarchy.Ward, nil)
	if err != nil {
		return nil, err
	}
	for k := min(maxApart, x.Rows/minApart); k > 1; k-- {
		labels, groups := withoutTinyGroups(x, tree.Cut(k), k)
		if len(groups) > 1 && allApart(groups) {
			return labels, nil
		}
	}
	return nil, nil
}

// pointGroup is some points and their mean.
type pointGroup struct {
	points matrix.Dense[float64]
	mean   []float64
}

func groupsOf(x matrix.Dense[float64], labels []int32, k int) []pointGroup {
	members, groups := numbering.Group(labels, k), make([]pointGroup, k)
	means := matrix.MeansBy(x, nil, labels, k)
	for g := range groups {
		groups[g] = pointGroup{x.Select(members.Of(g)), means.Row(g)}
	}
	return groups
}

// withoutTinyGroups gives the points of each group of under minApart to the nearest mean of a larger one.
func withoutTinyGroups(x matrix.Dense[float64], labels []int32, k int) ([]int32, []pointGroup) {
	all, numbers := groupsOf(x, labels, k), make([]int32, k)
	var large []pointGroup
	for g, group := range all {
		if numbers[g] = -1; group.points.Rows >= minApart {
			numbers[g], large = int32(len(large)), append(large, group)
		}
	}
	labels = matrix.Pick(numbers, labels)
	for i := range labels {
		if labels[i] >= 0 {
			continue
		}
		least := math.Inf(1)
		for g, group := range large {
			if d := matrix.SquaredDistance(x.Row(i), group.mean); d < least {
				labels[i], least = int32(g), d
			}
		}
	}
	return labels, groupsOf(x, labels, len(large))
}

func allApart(groups []pointGroup) bool {
	for i, a := range groups {
		for _, b := range groups[:i] {
			if !(separation(a, b) >= minSeparation) {
				return false
			}
		}
	}
	return true
}

// separation is the distance between two groups along the line through their means, in standard deviations:
// (mean margin of a + mean margin of b) / √(mean of the two variances). The halves of a Gaussian have 2.7.
func separation(a, b pointGroup) float64 {
	meanA, deviationA := matrix.MeanAndDeviation(a.margins(b))
	meanB, deviationB := matrix.MeanAndDeviation(b.margins(a))
	return (meanA + meanB) / (math.Hypot(deviationA, deviationB) / math.Sqrt2)
}

// margins returns ‖x − the other mean‖² − ‖x − the own mean‖² for each point x. The own mean is taken
// without x, since in many dimensions a few points can be parted in any way.
func (g pointGroup) margins(other pointGroup) []float64 {
	n := float64(g.points.Rows)
	margins, leftOut := make([]float64, g.points.Rows), n*n/((n-1)*(n-1))
	for i := range margins {
		x := g.points.Row(i)
		margins[i] = matrix.SquaredDistance(x, other.mean) - float64(leftOut*matrix.SquaredDistance(x, g.mean))
	}
	return margins
}
