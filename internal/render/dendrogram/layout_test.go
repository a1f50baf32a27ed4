package dendrogram

import (
	"slices"
	"testing"

	"github.com/concord/concord/internal/num/hierarchy"
)

func TestLayTruncatesAndColours(t *testing.T) {
	tree := hierarchy.FromEdges([]hierarchy.Edge{{A: 0, B: 3, Height: 1}, {A: 1, B: 3, Height: 2}, {A: 2, B: 0, Height: 5}})
	l := Lay(tree, 3, []int32{1, 1, 2, 1})
	tips := []Branch{{Node: 2, Size: 1, Cluster: 2}, {Node: 1, Size: 1, Place: 1, Cluster: 1}, {Node: 4, Size: 2, Place: 2, Height: 1, Cluster: 1}}
	inner := Branch{Node: 5, Size: 3, Place: 1.5, Height: 2, Cluster: 1}
	joins := []Join{{inner, tips[1], tips[2]}, {Branch{Node: 6, Size: 4, Place: 0.75, Height: 5}, tips[0], inner}}
	if !slices.Equal(l.Tips, tips) || !slices.Equal(l.Joins, joins) || l.Tallest != 5 {
		t.Errorf("got %+v", l)
	}
	if whole := Lay(tree, 100, nil); len(whole.Tips) != 4 || len(whole.Joins) != 3 {
		t.Errorf("the whole tree is %+v", whole)
	}
}
