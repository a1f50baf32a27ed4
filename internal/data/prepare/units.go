package prepare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/concord/concord/internal/num/matrix"
)

// Most tables wider than this come from one instrument or model: pixels, genes,
// spectra, embeddings. The others have headers in words, and mix whole numbers with fractions.
const maxUnitColumns = 100

// mayDifferInUnits reports whether the columns may be different quantities: the rows are not normalised, and the table
// is narrow, has categories or has mostly phrases for headers.
func mayDifferInUnits(recipe *Recipe) bool {
	if recipe.normalises() {
		return false
	}
	return recipe.measured() <= maxUnitColumns || len(recipe.Categories) > 0 || shareOf(recipe.Numbers, isPhrase) > 0.5
}

// isPhrase reports whether a header has two words, as "loan_amount" has and "Actb" and "1007_s_at" have not.
func isPhrase(c Column) bool {
	return len(slices.DeleteFunc(words(c.Name), func(word string) bool { return len(word) < 3 || strings.ContainsAny(word, "0123456789") })) >= 2
}

// mixesWholeNumbers reports whether the share of whole-number columns is neither nearly all nor nearly none.
func mixesWholeNumbers(share float64) bool { return 0.05 <= share && share <= 0.95 }

func countOf[T any](list []T, holds func(T) bool) int {
	n := 0
	for _, element := range list {
		if holds(element) {
			n++
		}
	}
	return n
}

func shareOf[T any](list []T, holds func(T) bool) float64 {
	return float64(countOf(list, holds)) / float64(len(list))
}

// differentUnits says why the columns are in different units, or returns "". They are if the ratio of the largest column
// to the lower quartile is high both for the standard deviation and for typicalGap, which measures spread within
// clusters. mayDiffer is false if names or values show one unit, or the columns are likely to be coordinates.
func differentUnits(recipe *Recipe, spreads []spread) (reason string, mayDiffer bool) {
	var columns []Column
	var varying []spread
	for j, s := range spreads {
		if s.size > 0 {
			columns, varying = append(columns, recipe.measuredColumn(j)), append(varying, s)
		}
	}
	if len(varying) < 2 || namedAlike(columns) || shareCeiling(varying) || likeComponents(varying) {
		return "", false
	}
	if whole := shareOf(varying, func(s spread) bool { return s.whole }); len(spreads) > maxUnitColumns && !mixesWholeNumbers(whole) {
		return "", false
	}
	named := slices.ContainsFunc(columns, func(c Column) bool { return isMeaningful(c) && len(stem(c.Name)) > 1 })
	mayDiffer = named || len(columns) > 3
	plain, minGapRatio := float64(measurementContrast), float64(measurementContrast)
	switch {
	case !mayDiffer:
		plain, minGapRatio = coordinateContrast, 0.4*coordinateContrast
	case !named && slices.ContainsFunc(varying, func(s spread) bool { return s.lowest < 0 }):
		plain, minGapRatio = axisContrast, 0.4*axisContrast
	}
	widest, narrow, ratio := contrast(varying, func(s spread) float64 { return s.size })
	if _, _, fine := contrast(varying, func(s spread) float64 { return s.typicalGap }); ratio < plain || fine < minGapRatio {
		return "", mayDiffer
	}
	return fmt.Sprintf("%.60s spreads %.0f times as far as %.60s", columns[widest].Label(), ratio, columns[narrow].Label()), true
}

// contrast compares the largest column by some measure with the one at the lower quartile.
func contrast(spreads []spread, measure func(spread) float64) (widest, narrow int32, ratio float64) {
	order := matrix.Count(len(spreads))
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(measure(spreads[a]), measure(spreads[b])) })
	widest, narrow = order[len(order)-1], order[(len(order)-1)/4]
	return widest, narrow, measure(spreads[widest]) / measure(spreads[narrow])
}

// rangeAndGap returns the lowest and the highest value, and the median of the gaps between
// successive twentieths of the distinct values.
func rangeAndGap(values []weighted) (lowest, highest, typicalGap float64) {
	const parts = 20
	sorted := make([]float64, len(values))
	for i, v := range values {
		sorted[i] = v.value
	}
	slices.Sort(sorted)
	sorted = slices.Compact(sorted)
	last := len(sorted) - 1
	steps := min(parts, last)
	gaps := make([]weighted, steps)
	for i := range gaps {
		gaps[i] = weighted{(sorted[(i+1)*last/steps] - sorted[i*last/steps]) * float64(steps) / parts, 1}
	}
	return sorted[0], sorted[last], quantile(gaps, 0.5)
}

// stem returns a header without its numbering: "pixel" for pixel_3_4.
func stem(name string) string {
	return strings.ToLower(strings.TrimRight(name, "0123456789_-. "))
}

// isMeaningful reports whether a header says more than V1 or feature_2 does.
func isMeaningful(c Column) bool {
	return !slices.Contains([]string{"", "v", "x", "f", "c", "a", "var", "col", "column", "feature", "feat", "attr", "att"}, stem(c.Name))
}

// namedAlike reports whether the headers are two or three coordinates, or one series such as PC1, PC2, ….
func namedAlike(columns []Column) bool {
	all := func(holds func(Column) bool) bool { return shareOf(columns, holds) == 1 }
	return len(columns) <= 3 && all(func(c Column) bool { return isCoordinate(c.Name) }) ||
		all(func(c Column) bool { return isMeaningful(c) && stem(c.Name) == stem(columns[0].Name) })
}

// shareCeiling reports whether half of many columns reach the highest value of all, as pixels do.
func shareCeiling(spreads []spread) bool {
	ceiling := slices.MaxFunc(spreads, func(a, b spread) int { return cmp.Compare(a.highest, b.highest) }).highest
	return len(spreads) >= 16 && shareOf(spreads, func(s spread) bool { return s.highest >= ceiling-0.02*math.Abs(ceiling) }) >= 0.5
}

// likeComponents reports whether the columns are centred and spread less and less, as principal components do.
func likeComponents(spreads []spread) bool {
	for j, s := range spreads {
		if math.Abs(s.center) > 0.2*s.size || j > 0 && s.size > 1.2*spreads[j-1].size {
			return false
		}
	}
	return true
}
