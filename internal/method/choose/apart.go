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

// splitApart divides each small one of k clusters into the groups that lie far apart in it, and are
// like the other clusters. It changes the labels, and returns the number of clusters.
func splitApart(ctx context.Context, p consensus.Problem, labels []int32, k int) (int, error) {
	clusters, members, splits := groupsOf(p.Points, labels, k), numbering.Group(labels, k), make([][]int32, k)
	usual := usualShape(clusters)
	err := parallel.Try(ctx, k, func(cluster int) (err error) {
		if points := clusters[cluster].points; points.Rows >= 2*minApart && points.Rows <= maxSplit {
			splits[cluster], err = usual.groupsApart(ctx, points)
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

// pointGroup is some points, their mean, and their root mean square distance from it.
type pointGroup struct {
	points matrix.Dense[float32]
	mean   []float32
	radius float64
}

func groupsOf(points matrix.Dense[float32], labels []int32, k int) []pointGroup {
	members, groups := numbering.Group(labels, k), make([]pointGroup, k)
	means := matrix.Convert[float32](matrix.MeansBy(points, nil, labels, k))
	for g := range groups {
		own, squares := points.Select(members.Of(g)), 0.0
		for i := range own.Rows {
			squares += matrix.SquaredDistance(own.Row(i), means.Row(g))
		}
		groups[g] = pointGroup{own, means.Row(g), math.Sqrt(squares / float64(max(1, own.Rows-1)))}
	}
	return groups
}

// shape is the clusters' median radius, and the median distance from the mean of one to the nearest other.
type shape struct{ radius, spacing float64 }

func usualShape(clusters []pointGroup) shape {
	measures := matrix.New[float64](len(clusters), 2)
	for i, cluster := range clusters {
		nearest := math.Inf(1)
		for j, other := range clusters {
			if squared := matrix.SquaredDistance(cluster.mean, other.mean); j != i && squared < nearest {
				nearest = squared
			}
		}
		copy(measures.Row(i), []float64{cluster.radius, math.Sqrt(nearest)})
	}
	medians := matrix.Medians(measures)
	return shape{medians[0], medians[1]}
}

// groupsApart returns the finest cut of Ward's tree in which every two groups lie apart, or nil.
func (s shape) groupsApart(ctx context.Context, points matrix.Dense[float32]) ([]int32, error) {
	d, err := distance.Condensed(ctx, matrix.Convert[float64](points), distance.Metric{})
	if err != nil {
		return nil, err
	}
	tree, err := hierarchy.Link(ctx, d, hierarchy.Ward, nil)
	if err != nil {
		return nil, err
	}
	for k := min(maxApart, points.Rows/minApart); k > 1; k-- {
		labels, kept := s.withoutTinyGroups(points, tree.Cut(k), k)
		if kept > 1 && s.allApart(groupsOf(points, labels, kept)) {
			return labels, nil
		}
	}
	return nil, nil
}

// withoutTinyGroups gives the points of each group that is too small, or as narrow as
// near copies are, to the nearest mean of another. It returns how many groups are left.
func (s shape) withoutTinyGroups(points matrix.Dense[float32], labels []int32, k int) ([]int32, int) {
	numbers := slices.Repeat([]int32{-1}, k)
	var kept []pointGroup
	for g, group := range groupsOf(points, labels, k) {
		if group.points.Rows >= minApart && group.radius >= minLikeness*s.radius {
			numbers[g], kept = int32(len(kept)), append(kept, group)
		}
	}
	labels = matrix.Pick(numbers, labels)
	for i := range labels {
		if labels[i] >= 0 {
			continue
		}
		least := math.Inf(1)
		for g, group := range kept {
			if d := matrix.SquaredDistance(points.Row(i), group.mean); d < least {
				labels[i], least = int32(g), d
			}
		}
	}
	return labels, len(kept)
}

// allApart also asks for the distance that other clusters have, as the step of one discrete feature has any separation.
func (s shape) allApart(groups []pointGroup) bool {
	for i, a := range groups {
		for _, b := range groups[:i] {
			apart := math.Sqrt(matrix.SquaredDistance(a.mean, b.mean)) >= minLikeness*s.spacing && separation(a, b) >= minSeparation
			if !apart {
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
