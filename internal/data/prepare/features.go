package prepare

import (
	"cmp"
	"context"
	"slices"

	"github.com/concord/concord/internal/data/dataset"
)

// FeatureRows is the features of some rows in the file's own units, without the zeros:
// row i owns the entries Starts[i] to Starts[i+1]−1. NaN is a missing value.
type FeatureRows struct {
	Starts   []int
	Features []int32
	Values   []float64
	Depths   []float64 // each row's sum of counts, if the recipe evens those out
}

// Features names the features: the numbers, and then each level of each category. With all,
// it includes those that were left out as not variable. It also returns how many of them are counts.
func (r *Recipe) Features(all bool) (names []string, counts int) {
	chosen := *r
	if all {
		chosen.Kept = nil
	}
	if r.countsOnly() {
		counts = chosen.measured()
	}
	return chosen.rowNames(), counts
}

// Features reads from a chunk what Recipe.Features names. A sparse row costs only as much as it has entries.
func (b *Binding) Features(chunk *dataset.Chunk, all bool) FeatureRows {
	chunk = b.withGaps(chunk)
	room := len(chunk.Float32) + len(chunk.Float64) + chunk.Rows*len(b.categories)
	if chunk.Sparse != nil {
		room += len(chunk.Sparse.Values)
	}
	if !all {
		room = min(room, chunk.Rows*b.recipe.expanded())
	}
	rows := FeatureRows{Starts: []int{0}, Features: make([]int32, 0, room), Values: make([]float64, 0, room)}
	var entries []entry
	for row := range chunk.Rows {
		r, numbers := rowRef{chunk: chunk, row: row}, len(b.numbers)
		entries = b.readEntries(entries[:0], r)
		if b.recipe.countsOnly() {
			rows.Depths = append(rows.Depths, depth(entries))
		}
		if !all {
			entries, numbers = b.keep(entries), b.recipe.measured()
		}
		for _, e := range b.appendLevels(entries, r, numbers) {
			rows.Features, rows.Values = append(rows.Features, e.column), append(rows.Values, e.value)
		}
		rows.Starts = append(rows.Starts, len(rows.Values))
	}
	return rows
}

// appendLevels appends a 1 for a row's level of each category. The levels count from first.
func (b *Binding) appendLevels(dst []entry, r rowRef, first int) []entry {
	for c, category := range b.categories {
		if code, known := category.levels[b.level(r, c)]; known {
			dst = append(dst, entry{int32(first + code), 1})
		}
		first += len(category.levels)
	}
	return dst
}

// Recipe returns the table's recipe. If the table was taken as it stands, it fits one that has the same
// features and only fills gaps or, where the table mixes numbers and categories, also standardises.
func (t *Table) Recipe(ctx context.Context) (*Recipe, error) {
	if t.unfitted == nil {
		return t.binding.recipe, nil
	}
	f, recipe := *t.unfitted, *t.binding.recipe
	recipe.Missing, recipe.Categories = cmp.Or(recipe.Missing, Fill), slices.Clone(recipe.Categories)
	f.recipe, f.report.Steps, f.report.Warnings = &recipe, nil, nil
	f.options = Options{Missing: recipe.Missing, Scale: None, PCA: Off, Normalize: None}
	if t.Categorical != nil {
		f.options.Scale = Standard
	}
	if err := f.bind(); err != nil {
		return nil, err
	}
	return &recipe, f.fit(ctx, 0, 0)
}
