package prepare

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/dataset"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/memory"
	"github.com/concord/concord/internal/parallel"
)

// Table is the features of a whole dataset, in input order.
type Table struct {
	matrix.Dense[float64]
	Names       []string  // of its columns; nil after projection
	Categorical []bool    // from LoadMixed: the columns that hold codes 0, 1, …
	Weights     []float64 // nil unless a column holds them
	Kept        []int32   // the dataset's row for each row; nil if none was left out
	Report      Report    // without Distinct
	keys        []uint64  // by row: a hash of its features as read
}

// Load returns a table's features. It fills, scales and projects only if asked
// to; by default a missing value is an error. A category becomes one 0-or-1
// column for each of its values.
func Load(ctx context.Context, source *dataset.Source, o Options) (*Table, error) {
	f, table, rows, err := open(ctx, source, o)
	if err != nil {
		return nil, err
	}
	return table, f.fill(ctx, table, rows)
}

// Stream is Load that makes rows only as they are read, where it can. The table then has no Data.
func Stream(ctx context.Context, source *dataset.Source, o Options) (*Table, matrix.Stream[float64], error) {
	f, table, rows, err := open(ctx, source, o)
	if err != nil {
		return nil, matrix.Stream[float64]{}, err
	}
	if f.recipe.Basis.Rows > 0 || f.recipe.Metric != "" {
		err := f.fill(ctx, table, rows)
		return table, table.Stream(), err
	}
	table.Rows, table.Cols, table.Names = len(rows), f.recipe.expanded(), f.recipe.Names()
	return table, matrix.Stream[float64]{Rows: table.Rows, Cols: table.Cols, Each: func(lo, hi int, visit func(int, []float64)) {
		t, row := f.binding.transformer(), make([]float64, table.Cols)
		for i := lo; i < hi; i++ {
			_ = t.transform(row, rows[i]) // only a metric can refuse a row
			visit(i, row)
		}
	}}, nil
}

// open returns the usable rows, and a table that lacks only their values.
func open(ctx context.Context, source *dataset.Source, o Options) (*fitter, *Table, []rowRef, error) {
	asRead := Options{Missing: Refuse, Scale: None, PCA: Off, Normalize: None}
	o = o.Or(asRead)
	f, err := newFitter(ctx, source, o, false)
	if err != nil {
		return nil, nil, nil, err
	}
	fitted := o.Scale != None || o.PCA != Off || o.Metric != "" || o.TopVariable > 0 ||
		f.recipe.Depth > 0 || len(f.recipe.Categories) > 0
	if !fitted { // filling needs a fit only if there are gaps
		before := f.report
		if table, rows, err := f.usableRows(ctx, true); err != nil || o.Missing != Fill || table.Report.Missing == 0 {
			return f, table, rows, err
		}
		f.report = before
	}
	if err := f.fit(ctx, 0, 0); err != nil {
		return nil, nil, nil, err
	}
	table, rows, err := f.usableRows(ctx, false)
	return f, table, rows, err
}

func (f *fitter) fill(ctx context.Context, table *Table, rows []rowRef) error {
	if f.recipe.Basis.Rows > 0 {
		projected, err := prepareRows(ctx, f.binding, rows)
		table.Dense = matrix.New[float64](projected.Rows, projected.Cols)
		for i, v := range projected.Data {
			table.Data[i] = float64(v) / f.recipe.Unit
		}
		return err
	}
	table.Dense, table.Names = matrix.New[float64](len(rows), f.recipe.expanded()), f.recipe.Names()
	return eachRow(ctx, f.binding, len(rows), func(t *transformer, i int) error { return t.transform(table.Row(i), rows[i]) })
}

// LoadMixed returns a table's numbers as read and then its categories as codes,
// with NaN for a missing value of either. Text columns that repeat are categories.
func LoadMixed(ctx context.Context, source *dataset.Source, o Options) (*Table, error) {
	o.Normalize = None
	if o.Missing == Fill {
		o.Missing = ""
	}
	f, err := newFitter(ctx, source, o, true)
	if err != nil {
		return nil, err
	}
	table, rows, err := f.usableRows(ctx, true)
	if err != nil {
		return nil, err
	}
	numbers := len(f.recipe.Numbers)
	table.Dense = matrix.New[float64](len(rows), f.report.Features)
	for j, column := range slices.Concat(f.recipe.Numbers, f.recipe.Categories) {
		table.Names, table.Categorical = append(table.Names, column.Label()), append(table.Categorical, j >= numbers)
	}
	for c := range f.recipe.Categories {
		codes := map[string]float64{"": math.NaN()}
		for i, r := range rows {
			level := f.binding.level(r, c)
			if _, known := codes[level]; !known {
				codes[level] = float64(len(codes) - 1)
			}
			table.Row(i)[numbers+c] = codes[level]
		}
	}
	return table, eachRow(ctx, f.binding, len(rows), func(t *transformer, i int) error {
		t.readNumbers(table.Row(i)[:numbers], rows[i])
		return nil
	})
}

// eachRow calls do for rows 0 to n-1, on all cores.
func eachRow(ctx context.Context, b *Binding, n int, do func(t *transformer, i int) error) error {
	const spanRows = 64
	return parallel.With(ctx, (n+spanRows-1)/spanRows, func() func(int) error {
		t := b.transformer()
		return func(span int) error {
			for i := span * spanRows; i < min(n, (span+1)*spanRows); i++ {
				if err := do(t, i); err != nil {
					return err
				}
			}
			return nil
		}
	})
}

// usableRows returns every usable row, and a table that lacks only their values.
func (f *fitter) usableRows(ctx context.Context, reportGaps bool) (*Table, []rowRef, error) {
	n, first := f.source.Rows(), f.source.Starts[0]
	table, rows := &Table{keys: memory.Make[uint64](n)}, memory.Make[rowRef](n)
	if f.weights != nil {
		table.Weights = make([]float64, n)
	}
	chunkGaps := make([]int, f.source.Chunks())
	err := parallel.Try(ctx, f.source.Chunks(), func(i int) error {
		chunk, err := f.source.Chunk(ctx, i)
		if err != nil {
			return err
		}
		weights, err := readWeights(f.source, i, chunk, f.weights)
		if err != nil {
			return err
		}
		s, start, gaps := f.binding.screener(), f.source.Starts[i]-first, 0
		if weights != nil {
			copy(table.Weights[start:], weights)
		}
		for row := range chunk.Rows {
			r := rowRef{chunk, row, f.source.Starts[i] + row}
			key, missing, usable, err := s.screen(r)
			if err != nil {
				return err
			}
			if gaps += missing; usable {
				rows[start+row], table.keys[start+row] = r, key
			}
		}
		chunkGaps[i] = gaps
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	gaps := 0
	for _, missing := range chunkGaps {
		gaps += missing
	}
	table.keys, table.Weights = whereUsable(table.keys, rows), whereUsable(table.Weights, rows)
	rows = slices.DeleteFunc(rows, func(r rowRef) bool { return r.chunk == nil })
	if reportGaps {
		if err := f.reportGaps(len(rows), gaps); err != nil {
			return nil, nil, err
		}
	}
	if len(rows) < f.source.Rows() {
		for _, r := range rows {
			table.Kept = append(table.Kept, int32(r.item))
		}
	}
	table.Report = f.report
	return table, rows, nil
}

// whereUsable keeps, in place, the values of the rows that are set.
func whereUsable[T any](values []T, rows []rowRef) []T {
	kept := values[:0]
	for i, value := range values {
		if rows[i].chunk != nil {
			kept = append(kept, value)
		}
	}
	return kept
}
