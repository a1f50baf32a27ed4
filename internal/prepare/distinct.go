package prepare

import (
	"cmp"
	"context"
	"slices"

	"github.com/concord/concord/internal/memory"
	"github.com/concord/concord/internal/parallel"
)

// Distinct is the rows of a table that differ and weigh something, in an order
// that depends on their content alone.
type Distinct struct {
	Rows    []int32   // the first of each set of copies
	Weights []float64 // of each set
	Of      []int32   // by row of the table: its place in Rows, or -1 if it and its copies weigh 0
}

// Distinct merges the rows that were equal as read.
func (t *Table) Distinct(ctx context.Context) (Distinct, error) {
	n := len(t.keys)
	rows, sorted := make([]keyedRow, n), make([]keyedRow, n)
	for row, key := range t.keys {
		rows[row] = keyedRow{key, int32(row)}
	}
	starts := deal(sorted, rows, 56)
	err := parallel.For(ctx, 256, func(b int) { sortRows(sorted[starts[b]:starts[b+1]], rows[starts[b]:starts[b+1]], 48) })
	d := Distinct{make([]int32, 0, n), memory.Make[float64](n)[:0], memory.Make[int32](n)}
	for lo, hi := 0, 0; lo < n; lo = hi {
		weight, place := 0.0, int32(-1)
		for ; hi < n && sorted[hi].key == sorted[lo].key; hi++ {
			if t.Weights == nil {
				weight++
			} else {
				weight += t.Weights[sorted[hi].row]
			}
		}
		if weight > 0 {
			place = int32(len(d.Rows))
			d.Rows, d.Weights = append(d.Rows, sorted[lo].row), append(d.Weights, weight)
		}
		for _, r := range sorted[lo:hi] {
			d.Of[r.row] = place
		}
	}
	return d, err
}

type keyedRow struct {
	key uint64
	row int32
}

// sortRows is a stable radix sort, from the byte of the keys at shift down.
func sortRows(rows, spare []keyedRow, shift int) {
	if len(rows) <= 24 || shift < 0 {
		slices.SortStableFunc(rows, func(a, b keyedRow) int { return cmp.Compare(a.key, b.key) })
		return
	}
	copy(spare, rows)
	starts := deal(rows, spare, shift)
	for b := range 256 {
		if lo, hi := starts[b], starts[b+1]; hi-lo > 1 {
			sortRows(rows[lo:hi], spare[lo:hi], shift-8)
		}
	}
}

// deal orders src into dst by the byte of the keys at shift, and returns where each value of it starts.
func deal(dst, src []keyedRow, shift int) (starts [257]int) {
	for _, r := range src {
		starts[int(byte(r.key>>shift))+1]++
	}
	for b := range 256 {
		starts[b+1] += starts[b]
	}
	next := starts
	for _, r := range src {
		b := byte(r.key >> shift)
		dst[next[b]] = r
		next[b]++
	}
	return starts
}
