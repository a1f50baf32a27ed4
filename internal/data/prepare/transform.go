package prepare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// maxMagnitude bounds prepared values, so that float32 holds any sum of their squares.
const maxMagnitude = 1e15

// Block is the prepared rows of a chunk.
type Block struct {
	matrix.Dense[float32]
	Residuals []float32 // the squared length of what the projection leaves out; nil without one
	Keys      []uint64  // equal for rows that are the same point
	Usable    []bool    // a row that is not has no point and no key
	Filled    int       // missing cells in the usable rows
	Unbatched int       // rows of no batch that the recipe knows
}

// Prepare applies the recipe to a chunk whose first row is firstRow of its
// dataset, counting from 0. No row's result depends on another row.
func (b *Binding) Prepare(chunk *dataset.Chunk, firstRow int) (Block, error) {
	return b.PrepareNew(chunk, firstRow, nil)
}

// PrepareNew is Prepare that may leave zeros in the rows whose keys are known.
func (b *Binding) PrepareNew(chunk *dataset.Chunk, firstRow int, known map[uint64]int32) (Block, error) {
	block := Block{Dense: matrix.New[float32](chunk.Rows, b.recipe.Width()), Keys: make([]uint64, chunk.Rows), Usable: make([]bool, chunk.Rows)}
	block.Residuals = b.recipe.NewResiduals(chunk.Rows)
	chunk = b.withGaps(chunk)
	block.Unbatched = b.unbatched(chunk)
	t := b.transformer()
	t.complete = len(b.categories) == 0 && !b.recipe.countsOnly() && allFinite(chunk)
	t.known = known
	err := t.prepare(block.Dense, block.Residuals, block.Keys, func(row int) (r rowRef, usable bool, err error) {
		r, usable = rowRef{chunk, row, firstRow + row}, true
		if !t.complete {
			var missing int
			_, missing, usable, err = t.checkRow(r)
			if usable {
				block.Filled += missing
			}
		}
		block.Usable[row] = usable
		return r, usable, err
	})
	return block, err
}

// Check returns the error that Prepare would. A sparse row stays sparse, unless a metric needs all of it.
func (b *Binding) Check(ctx context.Context, chunk *dataset.Chunk, firstRow int) error {
	chunk = b.withGaps(chunk)
	t := b.transformer()
	for row := range chunk.Rows {
		r := rowRef{chunk, row, firstRow + row}
		_, _, usable, err := t.checkRow(r)
		if err == nil && usable && b.recipe.Metric != "" {
			err = cmp.Or(t.transform(t.values, r), ctx.Err())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Original returns a chunk's features, as named by Recipe.Names, in their own
// units (but for the normalisation of rows), with NaN where a number is missing.
func (b *Binding) Original(chunk *dataset.Chunk) matrix.Dense[float64] {
	chunk = b.withGaps(chunk)
	rows := matrix.New[float64](chunk.Rows, b.recipe.expanded())
	t := b.transformer()
	for row := range chunk.Rows {
		t.show(rows.Row(row), rowRef{chunk: chunk, row: row})
	}
	return rows
}

// transformer takes rows through a recipe's steps. It is for one goroutine.
type transformer struct {
	*rowChecker
	complete  bool // every row is known to be usable, and to have every value
	known     map[uint64]int32
	values    []float64
	distances []float64             // to the donors
	wide      matrix.Dense[float32] // rows that await projection
}

func (b *Binding) transformer() *transformer {
	return &transformer{rowChecker: b.rowChecker(), values: make([]float64, b.recipe.expanded())}
}

// prepare puts each usable row that next gives into dst, and hashes it into keys. With more than manyComponents
// components, rows are hashed before projection, so that a batch of known rows need not be projected.
func (t *transformer) prepare(dst matrix.Dense[float32], residuals []float32, keys []uint64, next func(i int) (rowRef, bool, error)) error {
	const batchRows = 96
	recipe := t.recipe
	corrected := recipe.Batches.fitted()
	projected, costly := recipe.Basis.Rows > 0, recipe.Basis.Rows > manyComponents && !corrected
	var batchOf [batchRows]int32
	isNew := func(key uint64) bool { _, known := t.known[key]; return !known }
	if projected && t.wide.Rows < min(dst.Rows, batchRows) {
		t.wide = matrix.New[float32](min(dst.Rows, batchRows), len(t.values))
	}
	for lo := 0; lo < dst.Rows; lo += batchRows {
		batch := dst.Span(lo, min(dst.Rows, lo+batchRows))
		wide := batch
		if projected {
			wide = t.wide.Span(0, batch.Rows)
		}
		for i := range batch.Rows {
			r, usable, err := next(lo + i)
			if err == nil && usable {
				err = t.transform(t.values, r)
			}
			switch {
			case err != nil:
				return err
			case usable:
				narrow(wide.Row(i), t.values, recipe.Origin, recipe.Unit)
				if corrected {
					batchOf[i] = t.batchOf(r)
				}
			default:
				clear(wide.Row(i))
			}
		}
		keys := keys[lo:][:batch.Rows]
		if costly {
			hashRows(keys, wide.Data, t.pointSalts)
		}
		if projected && (!costly || slices.ContainsFunc(keys, isNew)) {
			kernel.Multiply(batch, wide, t.basis())
			if recipe.Residuals {
				recipe.measureResiduals(residuals[lo:], wide, batch)
			}
			if recipe.Sphere {
				normalizeRows(batch)
			}
		}
		if corrected {
			t.batches.corrector().Correct(batch, batchOf[:])
		}
		if !costly {
			hashRows(keys, batch.Data, t.pointSalts[:batch.Cols])
		}
	}
	return nil
}

// read puts a row's features into dst: normalised, chosen and expanded, but not filled.
func (t *transformer) read(dst []float64, r rowRef) {
	recipe := t.recipe
	numbers, indicators := dst[:recipe.measured()], dst[recipe.measured():]
	if !recipe.normalises() && recipe.Kept == nil {
		t.readNumbers(numbers, r)
	} else {
		clear(numbers)
		for _, e := range t.normalised(r) {
			numbers[e.column] = e.value
		}
	}
	recipe.unwrap(numbers)
	for c, category := range t.categories {
		clear(indicators[:len(category.levels)])
		if code, known := category.levels[t.level(r, c)]; known {
			indicators[code] = 1
		}
		indicators = indicators[len(category.levels):]
	}
}

// show reads a row's features into dst, in the order of Recipe.Names.
func (t *transformer) show(dst []float64, r rowRef) {
	t.read(t.values, r)
	pick(dst, t.values, t.shownOrder())
}

// transform is read, followed by filling, scaling and the metric's step.
func (t *transformer) transform(dst []float64, r rowRef) error {
	t.read(dst, r)
	recipe := t.recipe
	if !t.complete {
		t.fill(dst[:len(recipe.Fills)])
	}
	recipe.takeLogs(dst)
	for j, factor := range recipe.Factors {
		dst[j] = (dst[j] - recipe.Centers[j]) * factor
	}
	if recipe.Bound > 0 {
		softClip(dst[:len(recipe.Factors)], recipe.Bound)
	}
	if recipe.Metric == "" || (recipe.Metric == Cosine || centerRow(dst)) && unitLength(dst) {
		return nil
	}
	switch {
	case (recipe.Kept != nil || recipe.Depth > 0) && len(t.entries) > 0: // its values are alike, or in features left out, so it is equally far from every row
		clear(dst)
		return nil
	case recipe.Metric == Correlation:
		return fault.Invalidf("%v is constant, so it has no correlation with other rows", r)
	default:
		return fault.Invalidf("%v is all zeros, so it has no cosine with other rows", r)
	}
}

// softClip replaces each x beyond ±bound by sign(x) · (bound + log(1 + |x| − bound)), which keeps their order.
func softClip(row []float64, bound float64) {
	for j, v := range row {
		if excess := math.Abs(v) - bound; excess > 0 {
			row[j] = math.Copysign(bound+math.Log1p(excess), v)
		}
	}
}

// normalizeRows scales each row that has a length to length 1.
func normalizeRows(rows matrix.Dense[float32]) {
	for i := range rows.Rows {
		row, squares := rows.Row(i), 0.0
		for _, v := range row {
			squares += float64(v) * float64(v)
		}
		length := cmp.Or(math.Sqrt(squares), 1)
		for j, v := range row {
			row[j] = float32(float64(v) / length)
		}
	}
}

// centerRow subtracts a row's mean, and reports whether its values differ.
func centerRow(row []float64) bool {
	first, sum, varies := row[0], 0.0, false
	for _, v := range row {
		sum += v - first
		varies = varies || v != first
	}
	mean := sum / float64(len(row))
	for j := range row {
		row[j] = row[j] - first - mean
	}
	return varies
}

// unitLength scales a row to length 1, and reports whether it could.
func unitLength(row []float64) bool {
	squares := matrix.SumOfSquares(row)
	if !(squares > 1e-280 && squares < 1e280) {
		largest := 0.0
		for _, v := range row {
			largest = max(largest, math.Abs(v))
		}
		if !(largest > 0 && largest <= math.MaxFloat64) {
			return false
		}
		for j := range row {
			row[j] /= largest
		}
		squares = matrix.SumOfSquares(row)
	}
	factor := 1 / math.Sqrt(squares)
	for j := range row {
		row[j] *= factor
	}
	return true
}

func narrow(dst []float32, values, origin []float64, unit float64) {
	values, origin = values[:len(dst)], origin[:len(dst)]
	for j := range dst {
		v := (values[j]-origin[j])*unit + 0 // -0 + 0 is 0
		if !(v*v <= maxMagnitude*maxMagnitude) {
			v = math.Copysign(maxMagnitude, v)
		}
		dst[j] = float32(v)
	}
}
