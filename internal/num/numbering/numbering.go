// Package numbering gives clusters the numbers that users see: from 1, largest
// first, then by first item.
package numbering

import (
	"cmp"
	"slices"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/num/matrix"
)

// Tally holds the size and the first item of clusters 0, 1, …
type Tally struct {
	Sizes  []int
	Firsts []int
}

// Count tallies the labels of items first, first+1, … A negative label is no cluster.
func Count(labels []int32, first int) Tally {
	var t Tally
	for i, label := range labels {
		if label >= 0 {
			t.add(int(label), 1, first+i)
		}
	}
	return t
}

// Append adds the tally of later items.
func (t *Tally) Append(later Tally) {
	for cluster, size := range later.Sizes {
		t.add(cluster, size, later.Firsts[cluster])
	}
}

// Merged returns the tally in which each cluster has become the one that into names.
func (t Tally) Merged(into []int32) (merged Tally) {
	order := matrix.Count(len(t.Sizes))
	slices.SortFunc(order, func(a, b int32) int { return t.Firsts[a] - t.Firsts[b] })
	for _, cluster := range order {
		merged.add(int(into[cluster]), t.Sizes[cluster], t.Firsts[cluster])
	}
	return merged
}

func (t *Tally) add(cluster, size, first int) {
	for len(t.Sizes) <= cluster {
		t.Sizes, t.Firsts = append(t.Sizes, 0), append(t.Firsts, 0)
	}
	if t.Sizes[cluster] == 0 {
		t.Firsts[cluster] = first
	}
	t.Sizes[cluster] += size
}

// Numbers returns each cluster's number, and the sizes of numbers 1, 2, …
// Empty clusters come last and have no size.
func (t *Tally) Numbers() (numbers, sizes []int32) {
	order := matrix.Count(len(t.Sizes))
	slices.SortStableFunc(order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(t.Sizes[b], t.Sizes[a]), cmp.Compare(t.Firsts[a], t.Firsts[b]))
	})
	numbers = make([]int32, len(order))
	for rank, cluster := range order {
		numbers[cluster] = int32(rank + 1)
		if t.Sizes[cluster] > 0 {
			sizes = append(sizes, int32(t.Sizes[cluster]))
		}
	}
	return numbers, sizes
}

// SizesUnder returns the sizes of numbers 1, 2, … if the clusters have the given ones. A number not in use has size 0.
func (t *Tally) SizesUnder(numbers []int32) []int32 {
	sizes := make([]int32, slices.Max(numbers))
	for cluster, size := range t.Sizes {
		sizes[numbers[cluster]-1] = int32(size)
	}
	return sizes
}

// Apply returns the number of each label, with 0 for no cluster.
func Apply(numbers, labels []int32) []int32 {
	numbered := memory.Make[int32](len(labels))
	for i, label := range labels {
		if label >= 0 {
			numbered[i] = numbers[label]
		}
	}
	return numbered
}

// All numbers the labels of a whole dataset at once.
func All(labels []int32) (numbered, sizes []int32) {
	tally := Count(labels, 0)
	numbers, sizes := tally.Numbers()
	return Apply(numbers, labels), sizes
}
