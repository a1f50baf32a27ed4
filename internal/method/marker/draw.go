package marker

import (
	"slices"
	"sort"

	"github.com/concord/concord/internal/core/random"
)

// Draw takes at most n items, but one at least of each of the groups 0 to k. It takes equally many of
// each, and all of one that has fewer. It returns their places, ascending, and how many items each
// stands for. An item of a negative group is never drawn.
func Draw(groups []int32, k, n int) (places []int32, standsFor []float64) {
	sizes := make([]int, k+1)
	for _, group := range groups {
		if group >= 0 {
			sizes[group]++
		}
	}
	s := NewSelection(sizes, n)
	for place, group := range groups {
		if group >= 0 && s.Takes(place, group) {
			places, standsFor = append(places, int32(place)), append(standsFor, s.StandsFor(group))
		}
	}
	return places, standsFor
}

// Selection is Draw for items that pass by, in groups of known sizes: Knuth's selection sampling.
type Selection struct {
	quota               int
	sizes, left, wanted []int // by group
}

// NewSelection returns a selection of at most n items.
func NewSelection(sizes []int, n int) *Selection {
	quota := max(1, sort.Search(n, func(below int) bool {
		total := 0
		for _, size := range sizes {
			total += min(size, below+1)
		}
		return total > n
	}))
	s := &Selection{quota: quota, sizes: sizes, left: slices.Clone(sizes)}
	for _, size := range sizes {
		s.wanted = append(s.wanted, min(size, quota))
	}
	return s
}

// Takes reports whether an item is drawn. It must be asked of every item, in order.
func (s *Selection) Takes(place int, group int32) bool {
	chance, left := random.Mix(uint64(place))>>32, s.left[group]
	s.left[group]--
	if chance*uint64(left)>>32 >= uint64(s.wanted[group]) {
		return false
	}
	s.wanted[group]--
	return true
}

// StandsFor returns how many items each one that is drawn of a group stands for.
func (s *Selection) StandsFor(group int32) float64 {
	return max(1, float64(s.sizes[group])/float64(s.quota))
}
