package choose

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
	"github.com/concord/concord/internal/num/score"
)

// scorer measures clusterings on the probes, a subsample of the items.
type scorer struct {
	probes      []int32
	distances   matrix.Dense[float32]
	communities [][]int32
}

func newScorer(all *Partitions) *scorer {
	n := all.Probes.Rows
	j := &scorer{probes: all.Rows[:n], distances: matrix.New[float32](n, n)}
	kernel.SquaredDistances(j.distances, all.Probes, kernel.NewTiles(all.Probes))
	for cell, square := range j.distances.Data {
		j.distances.Data[cell] = matrix.Sqrt32(square)
	}
	return j.by(all)
}

// by returns a scorer of the same probes that asks other partitions.
func (j scorer) by(all *Partitions) *scorer {
	j.communities = nil
	for _, p := range all.All {
		if p.Community {
			labels := make([]int32, len(j.probes))
			for i := range labels {
				labels[i] = int32(p.Labels[i])
			}
			j.communities = append(j.communities, labels)
		}
	}
	return &j
}

// fit compares clusterings of the items that have the same k: it is their silhouette times their support.
func (j *scorer) fit(labels []int32, k int) float64 {
	labels = matrix.Pick(labels, j.probes)
	return max(silhouette(j.sums(labels, k), matrix.Count(k), labels, k), minEvidence) * j.support(labels)
}

// rank scores the cuts of a tree, best first. Above 20 clusters it tries steps of a tenth.
// It always tries the number of groups whose borders the tree was given.
func (j *scorer) rank(ctx context.Context, t consensusTree, groups int) ([]Level, error) {
	var levels []Level
	for k, next := 2, 2; k <= t.leaves; k++ {
		if k == next || k == groups {
			levels, next = append(levels, Level{K: k}), max(k+1, k*11/10)
		}
	}
	leafOf := matrix.Pick(t.leafOf, j.probes)
	sums := j.sums(leafOf, t.leaves)
	err := parallel.For(ctx, len(levels), func(i int) {
		l := &levels[i]
		l.Of = t.cut(l.K)
		labels := matrix.Pick(l.Of, leafOf)
		l.Silhouette, l.Support = silhouette(sums, l.Of, labels, l.K), j.support(labels)
		// Both favour very few clusters, which the last factor offsets.
		l.Score = max(l.Silhouette, minEvidence) * l.Support * l.Support * math.Exp2(-simpsonIndex(labels))
		if l.K == groups {
			l.Score *= valleyFavour
		}
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(levels, func(a, b Level) int { return cmp.Compare(b.Score, a.Score) })
	return levels, nil
}

// simpsonIndex is Σ share², the chance that two random items are in one cluster. It is 1/k for k equal clusters.
func simpsonIndex(labels []int32) (chance float64) {
	for _, size := range numbering.Count(labels, 0).Sizes {
		share := float64(size) / float64(len(labels))
		chance += float64(share * share)
	}
	return chance
}

// support returns a Level's Support, given the probes' labels.
func (j *scorer) support(labels []int32) float64 {
	if len(j.communities) == 0 {
		return minEvidence
	}
	aris := make([]float64, len(j.communities))
	for i, other := range j.communities {
		aris[i] = score.ARI(labels, other, nil)
	}
	slices.Sort(aris)
	nearest := aris[len(aris)*3/4:]
	return max(matrix.Sum(nearest)/float64(len(nearest)), minEvidence)
}

// sums returns each probe's summed distances to the probes of each leaf.
func (j *scorer) sums(leafOf []int32, leaves int) matrix.Dense[float32] {
	sums := matrix.New[float32](len(leafOf), leaves)
	for i := range leafOf {
		row := sums.Row(i)
		for other, d := range j.distances.Row(i) {
			row[leafOf[other]] += d
		}
	}
	return sums
}

// silhouette is the mean of (b − a) / max(a, b), where a is a probe's mean distance to the others of its cluster and b
// that to the nearest other cluster. A probe that is alone counts as 0. Working from sums, every cut shares one pass over the pairs.
func silhouette(sums matrix.Dense[float32], clusterOfLeaf, labels []int32, k int) float64 {
	sizes, totals := make([]float32, k), make([]float32, k)
	for _, label := range labels {
		sizes[label]++
	}
	sum := 0.0
	for i, own := range labels {
		clear(totals)
		for leaf, d := range sums.Row(i) {
			totals[clusterOfLeaf[leaf]] += d
		}
		a, b := totals[own]/(sizes[own]-1), float32(math.MaxFloat32)
		for cluster, size := range sizes {
			if cluster != int(own) && size > 0 {
				b = min(b, totals[cluster]/size)
			}
		}
		if sizes[own] > 1 && b < math.MaxFloat32 && max(a, b) > 0 {
			sum += float64((b - a) / max(a, b))
		}
	}
	return sum / float64(len(labels))
}
