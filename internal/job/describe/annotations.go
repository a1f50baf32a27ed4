package describe

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/marker"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// annotation is a sample's cells of a column that is no feature: texts or numbers.
type annotation struct {
	name    string
	slot    int
	texts   []string
	numbers []float64
	free    bool // text
}

// annotations returns the columns that are neither features nor weights, text first, with room for so many items.
func (data table) annotations(items int) []annotation {
	used := map[int]bool{data.weights: true}
	kinds := []bool{true} // the numbers of a matrix of distances are no annotations
	if data.recipe != nil {
		kinds = append(kinds, false)
		for _, column := range slices.Concat(data.recipe.Numbers, data.recipe.Categories) {
			used[column.Index] = true
		}
	}
	var found []annotation
	for _, text := range kinds {
		for i, column := range data.Schema.Columns {
			if column.Text != text || used[i] || len(found) == maxAnnotations {
				continue
			}
			a := annotation{name: prepare.ColumnOf(data.Schema, i).Label(), slot: data.slots[i]}
			if text {
				a.texts = make([]string, items)
			} else {
				a.numbers = make([]float64, items)
			}
			found = append(found, a)
		}
	}
	return found
}

// read takes the cells of the items from first on.
func (a annotation) read(data table, part *dataset.Chunk, first int) {
	for row := range part.Rows {
		if a.texts != nil {
			a.texts[first+row] = cut(part.Texts[a.slot][row], maxTextBytes)
		} else {
			a.numbers[first+row] = part.Number(data.width, row, a.slot)
		}
	}
}

// cut returns a copy of a text, or of its first bytes with an ellipsis.
func cut(text string, bytes int) string {
	if len(text) <= bytes {
		return strings.Clone(text)
	}
	return strings.ToValidUTF8(text[:bytes], "") + "…"
}

// associations tests each annotation that varies and is neither free text nor a list of names.
func (s *study) associations() []*concordv1.Association {
	items := marker.Items{Groups: s.Groups, K: len(s.Numbers), Weights: s.weights}
	var found []*concordv1.Association
	var pValues []float64
	for _, a := range s.annotations {
		if tested := a.test(items); tested != nil {
			found, pValues = append(found, tested), append(pValues, tested.GetPValue())
		}
	}
	for i, adjusted := range marker.Adjust(pValues) {
		found[i].PAdjusted = adjusted
	}
	slices.SortStableFunc(found, func(a, b *concordv1.Association) int {
		return cmp.Or(cmp.Compare(a.GetPValue(), b.GetPValue()), cmp.Compare(b.GetEffect(), a.GetEffect()))
	})
	return found
}

// test takes numbers for categories if they are a few whole ones, as batches and stages are.
func (a annotation) test(items marker.Items) *concordv1.Association {
	const maxCodes = 12
	numbers := a.numbers
	if numbers == nil {
		numbers = parsed(a.texts)
	}
	levels, distinct, present := levelsOf(a.texts, func(text string) bool { return text == "" })
	if numbers != nil {
		levels, distinct, present = levelsOf(numbers, math.IsNaN)
	}
	var found marker.Association
	var test string
	switch hasFraction := func(v float64) bool { return v > math.Floor(v) }; {
	case numbers != nil && (distinct > maxCodes || 2*distinct > present || slices.ContainsFunc(numbers, hasFraction)):
		test, found = "kruskal-wallis", marker.OfNumbers(items, numbers)
	case a.free || 2*distinct > present:
		return nil
	default:
		test, found = "chi-squared", marker.OfCategories(items, levels)
	}
	if math.IsNaN(found.PValue) {
		return nil
	}
	return &concordv1.Association{Annotation: plan.Shortened(a.name), Test: test, Effect: found.Effect, PValue: found.PValue, Items: int32(present)}
}

// levelsOf numbers the different cells from 0, with −1 for one that is missing.
func levelsOf[T comparable](cells []T, missing func(T) bool) (levels []int32, distinct, present int) {
	places := map[T]int32{}
	levels = slices.Repeat([]int32{-1}, len(cells))
	for i, cell := range cells {
		if missing(cell) {
			continue
		}
		if _, known := places[cell]; !known {
			places[cell] = int32(len(places))
		}
		levels[i] = places[cell]
		present++
	}
	return levels, len(places), present
}

// parsed returns the values of a column of numbers that was read as text, as one that is dropped is, or else nil.
func parsed(texts []string) []float64 {
	numbers := make([]float64, len(texts))
	for i, text := range texts {
		value, err := strconv.ParseFloat(cmp.Or(text, "NaN"), 64)
		if err != nil {
			return nil
		}
		numbers[i] = value
	}
	return numbers
}
