package prepare

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/num/kernel"
)

// Binding is a recipe matched to the columns of one table. It is safe for concurrent use.
type Binding struct {
	recipe *Recipe
	width  int // numeric cells in a row of the table
	// numbers holds the cell of each of the recipe's Numbers, and places the
	// inverse, with -1 for a cell that is not read.
	numbers, places []int32
	inOrder         bool // the recipe's Numbers are the table's numeric columns
	categories      []boundCategory
	batches         boundBatches
	codes           [][]float64 // those of each numeric cell; nil if none has any
	// keptPlaces maps the recipe's Numbers to their places among those kept, or -1.
	keptPlaces []int32
	basis      func() *kernel.Tiles
	shownOrder func() []int32
	// The salts of the keys: for each numeric cell, and for each value of a point.
	salts, pointSalts []uint64
}

type boundCategory struct {
	text   bool
	slot   int
	levels map[string]int
}

// Bind matches the recipe's columns to a table's: by name where both have
// names, and otherwise by position.
func (r *Recipe) Bind(schema *dataset.Schema) (*Binding, error) {
	matches, absent, err := r.match(schema)
	if err != nil {
		return nil, err
	}
	if len(absent) > 0 {
		return nil, fault.Invalidf("the data lacks %s that the model needs: %s; it has %s",
			fault.Counted(len(absent), "column"), Listed(absent), Listed(labels(schema)))
	}
	b := &Binding{batches: r.bindBatches(schema), recipe: r}
	b.width, _ = schema.Widths()
	places := schema.Slots()
	for _, column := range r.Numbers {
		i := matches[column.Index]
		if schema.Columns[i].Text {
			return nil, fault.Invalidf("%s holds text, but it held numbers when the model was fitted", describe(column))
		}
		b.numbers = append(b.numbers, int32(places[i]))
	}
	b.places = inverse(b.numbers, b.width)
	b.inOrder = len(b.numbers) == b.width && slices.IsSorted(b.numbers)
	b.basis = sync.OnceValue(func() *kernel.Tiles { return kernel.NewTiles(r.Basis) })
	b.shownOrder = sync.OnceValue(r.shownOrder)
	b.salts, b.pointSalts = make([]uint64, b.width), salts(r.expanded())
	for j, slot := range b.numbers {
		b.salts[slot] = salt(j)
		if codes := r.Numbers[j].Codes; codes != nil {
			if b.codes == nil {
				b.codes = make([][]float64, b.width)
			}
			b.codes[slot] = codes
		}
	}
	if r.Kept != nil {
		b.keptPlaces = inverse(r.Kept, len(r.Numbers))
	}
	for _, column := range r.Categories {
		i := matches[column.Index]
		category := boundCategory{text: schema.Columns[i].Text, slot: places[i], levels: map[string]int{}}
		for code, level := range column.Levels {
			category.levels[level] = code
		}
		b.categories = append(b.categories, category)
	}
	return b, nil
}

// match maps the index of each of the recipe's columns to a column of schema, and names those that it lacks.
func (r *Recipe) match(schema *dataset.Schema) (matches map[int]int, absent []string, err error) {
	wanted := inTableOrder(slices.Concat(r.Numbers, r.Categories))
	byName := map[string][]int{}
	for i, column := range schema.Columns {
		if column.Name != "" {
			byName[column.Name] = append(byName[column.Name], i)
		}
	}
	named := len(byName) > 0 && !slices.ContainsFunc(wanted, func(c Column) bool { return c.Name == "" })
	inPlace := len(schema.Columns) == r.TableColumns && (len(byName) == 0 || !named ||
		!slices.ContainsFunc(wanted, func(c Column) bool { return schema.Columns[c.Index].Name != c.Name }))
	matches = make(map[int]int, len(wanted))
	for position, column := range wanted {
		switch same := byName[column.Name]; {
		case inPlace:
			matches[column.Index] = column.Index
		case named && len(same) == 0:
			absent = append(absent, column.Name)
		case named: // columns that share a name match in order
			matches[column.Index], byName[column.Name] = same[0], same[1:]
		case len(schema.Columns) == len(wanted):
			matches[column.Index] = position
		default:
			return nil, nil, fault.Invalidf("the data has %s, but the model was fitted on %s, and without names on both sides they cannot be matched",
				fault.Counted(len(schema.Columns), "column"), fault.Counted(len(wanted), "feature"))
		}
	}
	return matches, absent, nil
}

// inverse returns where each of 0 to n-1 stands in values, or -1.
func inverse(values []int32, n int) []int32 {
	places := slices.Repeat([]int32{-1}, n)
	for place, value := range values {
		places[value] = int32(place)
	}
	return places
}

// rowRef is one row of a chunk.
type rowRef struct {
	chunk *dataset.Chunk
	row   int
	item  int // in the whole dataset, from 0
}

// String says "data row", since a header and comments make the file's line another.
func (r rowRef) String() string {
	if len(r.chunk.IDs) > 0 {
		return fmt.Sprintf("data row %d (%.60q)", r.item+1, r.chunk.IDs[r.row])
	}
	return fmt.Sprintf("data row %d", r.item+1)
}

func describe(c Column) string {
	if c.Name == "" {
		return c.Label()
	}
	return fmt.Sprintf("column %d (%.60q)", c.Number, c.Name)
}

// level returns the value of category c in a row, empty if it is missing.
func (b *Binding) level(r rowRef, c int) string { return b.categories[c].value(r, b.width) }

// value returns the category's cell in a row that has so many numbers.
func (c *boundCategory) value(r rowRef, width int) string {
	if c.text {
		return r.chunk.Texts[c.slot][r.row]
	}
	return formatLevel(r.chunk.Number(width, r.row, c.slot))
}

func formatLevel(v float64) string {
	switch {
	case math.IsNaN(v):
		return ""
	case math.Abs(v) < 1e15 && v == math.Trunc(v):
		return strconv.FormatInt(int64(v), 10)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// readNumbers copies the recipe's Numbers of a row into dst, as they stand.
func (b *Binding) readNumbers(dst []float64, r rowRef) {
	switch chunk := r.chunk; {
	case b.inOrder:
		chunk.Numbers(dst, r.row)
	case chunk.Sparse != nil:
		clear(dst)
		for e := chunk.Sparse.Starts[r.row]; e < chunk.Sparse.Starts[r.row+1]; e++ {
			if j := b.places[chunk.Sparse.Columns[e]]; j >= 0 {
				dst[j] = float64(chunk.Sparse.Values[e])
			}
		}
	case chunk.Float32 != nil:
		pick(dst, chunk.Float32[r.row*b.width:], b.numbers)
	default:
		pick(dst, chunk.Float64[r.row*b.width:], b.numbers)
	}
}

func pick[T float32 | float64](dst []float64, cells []T, places []int32) {
	for j, place := range places {
		dst[j] = float64(cells[place])
	}
}

// entry is a value other than zero of one of the recipe's Numbers.
type entry struct {
	column int32
	value  float64
}

// readEntries appends a row's entries to dst, in the table's order. A sparse
// row costs only as much as it has entries.
func (b *Binding) readEntries(dst []entry, r rowRef) []entry {
	switch chunk := r.chunk; {
	case chunk.Sparse != nil:
		for e := chunk.Sparse.Starts[r.row]; e < chunk.Sparse.Starts[r.row+1]; e++ {
			if j, v := b.places[chunk.Sparse.Columns[e]], chunk.Sparse.Values[e]; j >= 0 && v != 0 {
				dst = append(dst, entry{j, float64(v)})
			}
		}
		return dst
	case chunk.Float32 != nil:
		return appendEntries(dst, chunk.Float32[r.row*b.width:], b.places)
	default:
		return appendEntries(dst, chunk.Float64[r.row*b.width:], b.places)
	}
}

func appendEntries[T float32 | float64](dst []entry, cells []T, places []int32) []entry {
	for i, j := range places {
		if v := cells[i]; v != 0 && j >= 0 {
			dst = append(dst, entry{j, float64(v)})
		}
	}
	return dst
}
