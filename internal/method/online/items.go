package online

import (
	"slices"
	"strconv"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/data/dataset"
)

// Items is rows of a stream as they came, with their offsets, which ascend.
type Items struct {
	*dataset.Chunk
	Offsets []int64
}

// Consecutive returns a chunk as the items from an offset on.
func Consecutive(chunk *dataset.Chunk, first int64) Items {
	items := Items{chunk, make([]int64, chunk.Rows)}
	for i := range items.Offsets {
		items.Offsets[i] = first + int64(i)
	}
	return items
}

// ID returns a row's own id, or else its offset plus 1.
func (it Items) ID(row int) string {
	if len(it.IDs) > 0 {
		return it.IDs[row]
	}
	return strconv.FormatInt(it.Offsets[row]+1, 10)
}

// Filter returns the items to keep, of a table with width numeric columns.
func (it Items) Filter(width int, keep func(offset int64) bool) Items {
	var rows []int
	var offsets []int64
	for row, offset := range it.Offsets {
		if keep(offset) {
			rows, offsets = append(rows, row), append(offsets, offset)
		}
	}
	if len(rows) == len(it.Offsets) {
		return it
	}
	return Items{it.Select(width, rows), offsets}
}

// Join puts parts one after another. If they differ in how they hold their
// numbers, the whole has double precision.
func Join(width int, parts ...Items) Items {
	parts = slices.DeleteFunc(slices.Clone(parts), func(part Items) bool { return len(part.Offsets) == 0 })
	if len(parts) == 1 {
		return parts[0]
	}
	whole := Items{Chunk: &dataset.Chunk{}}
	named, sparse, single := false, true, true
	for _, part := range parts {
		whole.Rows, whole.Offsets = whole.Rows+part.Rows, append(whole.Offsets, part.Offsets...)
		named = named || len(part.IDs) > 0
		sparse = sparse && part.Sparse != nil
		single = single && part.Float32 != nil
	}
	switch {
	case len(parts) == 0:
	case sparse:
		whole.Sparse = &dataset.Sparse{Starts: []uint32{0}}
	case single:
		whole.Float32 = memory.Make[float32](whole.Rows * width)[:0]
	default:
		whole.Float64 = memory.Make[float64](whole.Rows * width)[:0]
	}
	for _, part := range parts {
		whole.appendNumbers(width, part.Chunk)
		for row := 0; named && row < part.Rows; row++ {
			whole.IDs = append(whole.IDs, part.ID(row))
		}
		if whole.Texts == nil {
			whole.Texts = make([][]string, len(part.Texts))
		}
		for j, cells := range part.Texts {
			whole.Texts[j] = append(whole.Texts[j], cells...)
		}
	}
	return whole
}

// appendNumbers needs room for the part's dense cells.
func (it Items) appendNumbers(width int, part *dataset.Chunk) {
	switch to := it.Sparse; {
	case to != nil:
		for _, end := range part.Sparse.Starts[1:] {
			to.Starts = append(to.Starts, uint32(len(to.Values))+end)
		}
		to.Columns, to.Values = append(to.Columns, part.Sparse.Columns...), append(to.Values, part.Sparse.Values...)
	case it.Float32 != nil:
		it.Float32 = append(it.Float32, part.Float32...)
	default:
		for row := range part.Rows {
			it.Float64 = it.Float64[:len(it.Float64)+width]
			part.Numbers(it.Float64[len(it.Float64)-width:], row)
		}
	}
}
