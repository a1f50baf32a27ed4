package prepare

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/num/matrix"
)

// Table is the features of a whole dataset, in input order.
type Table struct {
	matrix.Dense[float64]
	Names       []string  // of its columns; nil after projection
	Categorical []bool    // from LoadMixed: the columns that hold codes 0, 1, …
	Weights     []float64 // nil unless a column holds them
	Kept        []int32   // the dataset's row for each row; nil if none was left out
	Report      Report    // with Distinct only if something was fitted

	binding  *Binding
	keyIndex *keyIndex
	chunks   []*dataset.Chunk
	starts   []int   // as in dataset.Source
	unfitted *fitter // if no step had to be fitted
}

// Load returns a table's features. It fills, scales and projects only if asked
// to; by default a missing value is an error. A category becomes one 0-or-1
// column for each of its values.
func Load(ctx context.Context, source *dataset.Source, o Options) (*Table, error) {
	t, err := Open(ctx, source, o)
	if err == nil && t.Data == nil {
		err = t.fill(ctx)
	}
	return t, err
}

// Open is Load that leaves Data empty where Stream can make the rows as they are read.
func Open(ctx context.Context, source *dataset.Source, o Options) (*Table, error) {
	asRead := Options{Missing: Refuse, Scale: None, PCA: Off, Normalize: None}
	o = o.Or(asRead)
	f, err := newFitter(ctx, source, o, false)
	if err != nil {
		return nil, err
	}
	t, err := f.hold(ctx)
	if err != nil {
		return nil, err
	}
	if o.Scale != None || o.PCA != Off || o.Metric != "" || o.TopVariable > 0 || o.Normalize != None ||
		len(f.recipe.Categories) > 0 || o.Missing == Fill && f.report.Missing > 0 {
		if err := f.fit(ctx, 0, 0); err != nil {
			return nil, err
		}
	} else {
		f.reportGaps()
		t.unfitted = f
	}
	f.listRows(t)
	t.Cols = f.recipe.Width()
	if f.recipe.Basis.Rows > 0 {
		return t, t.project(ctx)
	}
	t.Names = f.recipe.rowNames()
	if f.recipe.Metric != "" { // which may refuse a row
		return t, t.fill(ctx)
	}
	return t, nil
}

// hold loads and counts every row, and returns a table that has only its chunks.
func (f *fitter) hold(ctx context.Context) (*Table, error) {
	t := &Table{chunks: make([]*dataset.Chunk, f.source.Chunks()), starts: f.source.Starts}
	err := parallel.Try(ctx, len(t.chunks), func(i int) (err error) {
		t.chunks[i], err = f.source.Chunk(ctx, i)
		return err
	})
	if err != nil {
		return nil, err
	}
	f.source = &dataset.Source{Schema: f.source.Schema, Starts: t.starts, Chunk: func(_ context.Context, i int) (*dataset.Chunk, error) { return t.chunks[i], nil }}
	f.keepIndex = true
	return t, f.count(ctx)
}

// listRows gives the table its usable rows, their weights and the report.
func (f *fitter) listRows(t *Table) {
	t.binding, t.keyIndex, t.Report, t.Rows = f.binding, f.keyIndex, f.report, f.keyIndex.usable
	for i, share := range t.keyIndex.chunks {
		t.chunks[i] = t.binding.withGaps(t.chunks[i])
		if t.Rows == f.source.Rows() {
			t.Weights = append(t.Weights, share.weights...)
			continue
		}
		for _, row := range share.usableRows(t.chunks[i].Rows) {
			t.Kept = append(t.Kept, int32(t.starts[i])+row)
			if share.weights != nil {
				t.Weights = append(t.Weights, share.weights[row])
			}
		}
	}
}

// ref finds row i of the table in its chunks.
func (t *Table) ref(i int) rowRef {
	item := t.starts[0] + i
	if t.Kept != nil {
		item = int(t.Kept[i])
	}
	c := sort.SearchInts(t.starts, item+1) - 1
	return rowRef{t.chunks[c], item - t.starts[c], item}
}

func (t *Table) fill(ctx context.Context) error {
	t.Dense = matrix.New[float64](t.Rows, t.Cols)
	if t.asStored() {
		return parallel.Spans(ctx, t.Rows, 1+1<<16/t.Cols, func(lo, hi int) { t.copyRows(t.Span(lo, hi), lo) })
	}
	return eachRow(ctx, t.binding, t.Rows, func(from *transformer, i int) error { return from.transform(t.Row(i), t.ref(i)) })
}

func (t *Table) project(ctx context.Context) error {
	projected, err := prepareRows(ctx, t.binding, t.Rows, t.ref)
	t.Dense = matrix.New[float64](t.Rows, t.Cols)
	for i, v := range projected.Data {
		t.Data[i] = float64(v) / t.binding.recipe.Unit
	}
	return err
}

// LoadMixed returns a table's numbers as read and then its categories as codes,
// with NaN for a missing value of either. Text columns that repeat are categories.
func LoadMixed(ctx context.Context, source *dataset.Source, o Options) (*Table, error) {
	return loadAsRead(ctx, source, o, true)
}

// LoadGapped returns a table's numbers as read, with NaN for a missing value.
func LoadGapped(ctx context.Context, source *dataset.Source, o Options) (*Table, error) {
	asked := func(method string) bool { return !slices.Contains([]string{"", Auto, None, Off}, method) }
	if asked(o.Scale) || asked(o.PCA) || asked(o.Normalize) || o.TopVariable > 0 || len(o.Categorical) > 0 {
		return nil, fault.Invalidf("--missing pairwise takes the numbers as they are, without --scale, --pca, --normalize, --top-variable or --categorical")
	}
	o.Missing, o.Doubt = "", false
	return loadAsRead(ctx, source, o, false)
}

func loadAsRead(ctx context.Context, source *dataset.Source, o Options, textToo bool) (*Table, error) {
	o.Normalize = None
	if o.Missing == Fill {
		o.Missing = ""
	}
	f, err := newFitter(ctx, source, o, textToo)
	if err != nil {
		return nil, err
	}
	t, err := f.hold(ctx)
	if err != nil {
		return nil, err
	}
	f.reportGaps()
	f.listRows(t)
	t.unfitted = f
	numbers := len(f.recipe.Numbers)
	t.Dense = matrix.New[float64](t.Rows, f.report.Features)
	for j, column := range slices.Concat(f.recipe.Numbers, f.recipe.Categories) {
		t.Names, t.Categorical = append(t.Names, column.Label()), append(t.Categorical, j >= numbers)
	}
	for c := range f.recipe.Categories {
		codes := map[string]float64{"": math.NaN()}
		for i := range t.Rows {
			level := f.binding.level(t.ref(i), c)
			if _, known := codes[level]; !known {
				codes[level] = float64(len(codes) - 1)
			}
			t.Row(i)[numbers+c] = codes[level]
		}
	}
	return t, eachRow(ctx, f.binding, t.Rows, func(from *transformer, i int) error {
		from.readNumbers(t.Row(i)[:numbers], t.ref(i))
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
