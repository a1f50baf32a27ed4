package prepare

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/num/batch"
	"github.com/concord/concord/internal/num/matrix"
)

const (
	// MaxBatches is the most that a table may have.
	MaxBatches = 1000
	// The correction is fitted on about correctionRows rows, shared equally among the batches, but on up to rowsPerBatch of each.
	correctionRows, rowsPerBatch = 6000, 200
)

// Batches is the last step of a recipe, which removes the differences between batches.
type Batches struct {
	Column           // whose Levels are the batches
	batch.Correction // empty until it is fitted
}

func (b *Batches) fitted() bool { return b != nil && b.Starts != nil }

// BatchColumn returns the column that --batch names.
func BatchColumn(schema *dataset.Schema, reference string) (int, error) {
	found, err := findColumns(schema, "batch", []string{reference})
	if err != nil {
		return 0, err
	}
	if len(found) == 0 {
		return 0, fault.Invalidf("--batch must name a column")
	}
	if len(found) > 1 {
		return 0, fault.Invalidf("--batch must name one column, but %q names %d; give the number of one, such as %d",
			reference, len(found), ColumnOf(schema, found[0]).Number)
	}
	return found[0], nil
}

// BatchNames returns each row's cell in a column, as the name of a batch.
func BatchNames(ctx context.Context, source *dataset.Source, column int) (names []string, err error) {
	width, _ := source.Schema.Widths()
	cells := boundCategory{text: source.Schema.Columns[column].Text, slot: source.Schema.Slots()[column]}
	for i := range source.Chunks() {
		chunk, err := source.Chunk(ctx, i)
		if err != nil {
			return nil, err
		}
		for row := range chunk.Rows {
			names = append(names, cells.value(rowRef{chunk: chunk, row: row}, width))
		}
	}
	return names, nil
}

// boundBatches is the batch column of one table.
type boundBatches struct {
	column    *boundCategory // nil if the table lacks it
	corrector func() *batch.Corrector
}

// bindBatches finds the column by its name or, if it has none, by its place in a table of the same shape.
func (r *Recipe) bindBatches(schema *dataset.Schema) boundBatches {
	if r.Batches == nil {
		return boundBatches{}
	}
	bound := boundBatches{corrector: sync.OnceValue(func() *batch.Corrector { return batch.NewCorrector(&r.Batches.Correction) })}
	i, name := r.Batches.Index, r.Batches.Name
	if len(schema.Columns) != r.TableColumns || schema.Columns[i].Name != name {
		i = slices.IndexFunc(schema.Columns, func(c dataset.Column) bool { return name != "" && c.Name == name })
	}
	if i < 0 {
		return bound
	}
	bound.column = &boundCategory{text: schema.Columns[i].Text, slot: schema.Slots()[i], levels: map[string]int{}}
	for code, level := range r.Batches.Levels {
		if number, err := strconv.ParseFloat(level, 64); err == nil && !bound.column.text {
			level = formatLevel(number) // "01" was read as text then, and as a number now
		}
		bound.column.levels[level] = code
	}
	return bound
}

// batchName returns a row's batch, empty if it has none.
func (b *Binding) batchName(r rowRef) string {
	if b.batches.column == nil {
		return ""
	}
	return b.batches.column.value(r, b.width)
}

// batchOf returns a row's place among the recipe's batches, or batch.Unknown.
func (b *Binding) batchOf(r rowRef) int32 {
	if name := b.batchName(r); name != "" {
		if code, known := b.batches.column.levels[name]; known {
			return int32(code)
		}
	}
	return batch.Unknown
}

// byBatch divides a sample by the names of the batches, in their order. It leaves out the rows without one.
func (b *Binding) byBatch(s sample) (names []string, parts []sample) {
	of := map[string]sample{}
	for i, r := range s.rows {
		name := b.batchName(r)
		part := of[name]
		of[name] = sample{append(part.rows, r), append(part.weights, s.weights[i]), append(part.priorities, s.priorities[i])}
	}
	delete(of, "")
	names = slices.Sorted(maps.Keys(of))
	for _, name := range names {
		parts = append(parts, of[name])
	}
	return names, parts
}

// findBatches lists the batches of the sample. With only one, the recipe has no such step.
func (f *fitter) findBatches(s sample) error {
	if f.recipe.Batches == nil {
		return nil
	}
	names, parts := f.binding.byBatch(s)
	column, rows := describe(f.recipe.Batches.Column), 0
	for _, part := range parts {
		rows += len(part.rows)
	}
	switch n := len(names); {
	case n == 0:
		return fault.Invalidf("--batch: %s has only gaps", column)
	case n == 1:
		f.recipe.Batches = nil
		f.report.warnf("there is no batch effect to remove, as %s names only one batch", column)
		return nil
	case n > MaxBatches:
		return fault.TooLargef("--batch: %s has over %d different values, which is the limit; it must name each item's batch, and not measure something", column, MaxBatches)
	case 2*n > rows:
		return fault.Invalidf("--batch: %s has %d different values among %d items, too many to tell batches from clusters; it must name each item's batch", column, n, rows)
	}
	if rows < len(s.rows) {
		f.report.warnf("%s has gaps; an item without a batch is corrected as the batch that it lies nearest to", column)
	}
	f.recipe.Batches.Levels = names
	return nil
}

// batchAxes returns how many more components a projection may need, as each batch but one can take up an axis.
func (r *Recipe) batchAxes() int {
	if r.Batches == nil {
		return 0
	}
	return len(r.Batches.Levels) - 1
}

// BatchMemory bounds what fitBatches takes for so many rows of a width: four copies of them, their memberships,
// and for each batch its means in every component. A batch has at least two rows on average.
func (o Options) BatchMemory(rows, width int64) int64 {
	if o.Batch == "" {
		return 0
	}
	rows = min(rows, RecipeRows)
	return rows*(24*width+8*batch.JointCells) + 8*min(rows/2, MaxBatches)*min(rows/3+1, batch.JointCells)*width
}

// fitBatches finds the correction from the rows as the other steps leave them.
func (f *fitter) fitBatches(ctx context.Context, s sample) error {
	batches := f.recipe.Batches
	if batches == nil {
		return nil
	}
	_, parts := f.binding.byBatch(s)
	points := make([]matrix.Dense[float32], len(parts))
	for b, part := range parts {
		prepared, err := prepareRows(ctx, f.binding, min(len(part.rows), max(rowsPerBatch, correctionRows/len(parts))), part.row)
		if err != nil {
			return err
		}
		points[b] = prepared.Dense
	}
	correction, err := batch.Fit(ctx, points, f.seed)
	if err != nil {
		return err
	}
	batches.Correction = *correction
	f.report.stepf("removed the differences between the %d batches of %.60s: %s", len(parts), batches.Label(), Listed(batches.Levels))
	return f.bind()
}

// unbatched counts the rows of a chunk whose batch the recipe does not know, if it corrects batches.
func (b *Binding) unbatched(chunk *dataset.Chunk) (rows int) {
	for row := 0; b.recipe.Batches != nil && row < chunk.Rows; row++ {
		if b.batchOf(rowRef{chunk: chunk, row: row}) == batch.Unknown {
			rows++
		}
	}
	return rows
}

// sound reports whether the step, which may be nil, fits a recipe.
func (b *Batches) sound(r *Recipe) bool {
	return b == nil || b.Index >= 0 && b.Index < r.TableColumns && ascending(b.Levels) && b.Sound(len(b.Levels), r.Width())
}
