package numbering

import "slices"

// Members lists items cluster by cluster, ascending within each.
type Members struct {
	Items  []int32
	Starts []int // of each cluster in Items, and then the end of the last
}

// Group lists the members of clusters 0 to k−1. A negative label is no cluster.
func Group(labels []int32, k int) Members {
	starts := make([]int, k+1)
	for _, label := range labels {
		if label >= 0 {
			starts[label+1]++
		}
	}
	for c := range k {
		starts[c+1] += starts[c]
	}
	items, next := make([]int32, starts[k]), slices.Clone(starts)
	for i, label := range labels {
		if label >= 0 {
			items[next[label]] = int32(i)
			next[label]++
		}
	}
	return Members{items, starts}
}

// Len returns the number of clusters.
func (m Members) Len() int { return len(m.Starts) - 1 }

// Of returns the members of one cluster, in place.
func (m Members) Of(cluster int) []int32 { return m.Items[m.Starts[cluster]:m.Starts[cluster+1]] }
