package prepare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/concord/concord/internal/num/matrix"
)

// sortByName puts named columns in an order that does not depend on the table's, so that
// neither do the points. A series keeps its own order: PC2 comes before PC10.
func sortByName(columns []Column) {
	if slices.ContainsFunc(columns, func(c Column) bool { return c.Name == "" }) {
		return
	}
	slices.SortFunc(columns, func(a, b Column) int {
		if order := strings.Compare(withoutNumber(a.Name), withoutNumber(b.Name)); order != 0 {
			return order
		}
		return cmp.Or(len(a.Name)-len(b.Name), strings.Compare(a.Name, b.Name), a.Index-b.Index)
	})
}

// inTableOrder returns a sorted copy.
func inTableOrder(columns []Column) []Column {
	return slices.SortedFunc(slices.Values(columns), func(a, b Column) int { return a.Index - b.Index })
}

// shownOrder returns the places of a row's values in the order that users know: the numbers, and then the
// categories, as the table has them.
func (r *Recipe) shownOrder() []int32 {
	indices := make([]int, 0, r.expanded())
	for j := range r.measured() {
		indices = append(indices, r.measuredColumn(j).Index)
	}
	for _, category := range r.Categories {
		indices = append(indices, slices.Repeat([]int{r.TableColumns + category.Index}, len(category.Levels))...)
	}
	order := matrix.Count(len(indices))
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(indices[a]-indices[b], int(a-b)) })
	return order
}

func withoutNumber(name string) string {
	return strings.TrimRightFunc(name, func(r rune) bool { return '0' <= r && r <= '9' })
}
