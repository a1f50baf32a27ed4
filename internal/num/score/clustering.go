package score

import (
	"slices"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
)

// Clustering is labels to be judged against their data.
type Clustering struct {
	Labels  []int32
	Weights []float64
}

// counts reports whether item i has both a label and some weight.
func (c Clustering) counts(i int) bool { return c.Labels[i] >= 0 && matrix.WeightAt(c.Weights, i) > 0 }

// members lists the items that count, leaving out the clusters that have none.
func (c Clustering) members() numbering.Members {
	labels := slices.Clone(c.Labels)
	for i := range labels {
		if !c.counts(i) {
			labels[i] = -1
		}
	}
	members := numbering.Group(labels, labelCount(labels))
	members.Starts = slices.Compact(members.Starts)
	return members
}

// Comparable reports whether there are from 2 to n − 1 clusters, as the
// silhouette and the indices of Calinski-Harabasz and Davies-Bouldin need.
func (c Clustering) Comparable() bool {
	sizes := Cross(c.Labels, make([]int32, len(c.Labels)), c.Weights)
	k := len(sizes.Cells)
	return k >= 2 && float64(k) < sizes.Total
}

// Sample returns c with the labels of all but limit items, drawn evenly, taken away.
func (c Clustering) Sample(limit int, seed uint64) Clustering {
	left := 0
	for i := range c.Labels {
		if c.counts(i) {
			left++
		}
	}
	if left <= limit {
		return c
	}
	sample, r := Clustering{slices.Clone(c.Labels), c.Weights}, random.New(seed, "silhouette", 0)
	for i := range c.Labels {
		if !c.counts(i) {
			continue
		}
		if r.IntN(left) < limit {
			limit--
		} else {
			sample.Labels[i] = -1
		}
		left--
	}
	return sample
}
