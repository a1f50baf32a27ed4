package prepare

import (
	"context"
	"math/bits"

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
	const bucketBits = 8
	sorted := memory.Make[int32](len(t.keys))
	keys := memory.Make[uint64](len(t.keys))
	starts := deal(keys, sorted, t.keys, nil, 64-bucketBits, bucketBits, nil)
	firsts := make([]int, len(starts)) // of each bucket in Rows
	err := parallel.With(ctx, 1<<bucketBits, func() func(int) error {
		var s rowSorter
		return func(b int) error {
			lo, hi := starts[b], starts[b+1]
			s.sort(keys[lo:hi], sorted[lo:hi], 64-bucketBits)
			t.eachSet(keys[lo:hi], sorted[lo:hi], func(_ []int32, weight float64) {
				if weight > 0 {
					firsts[b+1]++
				}
			})
			return nil
		}
	})
	if err != nil {
		return Distinct{}, err
	}
	for b := range 1 << bucketBits {
		firsts[b+1] += firsts[b]
	}
	n := firsts[1<<bucketBits]
	d := Distinct{memory.Make[int32](n), memory.Make[float64](n), memory.Make[int32](len(t.keys))}
	return d, parallel.For(ctx, 1<<bucketBits, func(b int) {
		next, lo, hi := firsts[b], starts[b], starts[b+1]
		t.eachSet(keys[lo:hi], sorted[lo:hi], func(copies []int32, weight float64) {
			place := int32(-1)
			if weight > 0 {
				place, d.Rows[next], d.Weights[next] = int32(next), copies[0], weight
				next++
			}
			for _, row := range copies {
				d.Of[row] = place
			}
		})
	})
}

// eachSet visits the sets of copies among rows, which are sorted by their keys.
func (t *Table) eachSet(keys []uint64, rows []int32, visit func(copies []int32, weight float64)) {
	for lo, hi := 0, 0; lo < len(keys); lo = hi {
		weight := 0.0
		for ; hi < len(keys) && keys[hi] == keys[lo]; hi++ {
			if t.Weights == nil {
				weight++
			} else {
				weight += t.Weights[rows[hi]]
			}
		}
		visit(rows[lo:hi], weight)
	}
}

// rowSorter sorts rows by keys that are spread evenly, and keeps the order of equal ones.
type rowSorter struct {
	keys   []uint64
	rows   []int32
	starts []int32
}

// sort takes keys that differ only under bit top. It deals them into about as
// many bins as there are keys, which leaves insertion little to do.
func (s *rowSorter) sort(keys []uint64, rows []int32, top int) {
	width := bits.Len(uint(len(keys)))
	s.keys, s.rows = append(s.keys[:0], keys...), append(s.rows[:0], rows...)
	s.starts = deal(keys, rows, s.keys, s.rows, top-width, width, s.starts)
	for i, key := range keys {
		row := rows[i]
		for ; i > 0 && keys[i-1] > key; i-- {
			keys[i], rows[i] = keys[i-1], rows[i-1]
		}
		keys[i], rows[i] = key, row
	}
}

// deal orders keys and rows by width bits of the keys from shift up, and returns,
// in the memory of starts, where each value of those begins. Nil rows are 0, 1, ….
func deal(toKeys []uint64, toRows []int32, keys []uint64, rows []int32, shift, width int, starts []int32) []int32 {
	starts = memory.Resize(starts, 1<<width+2)
	clear(starts)
	mask := uint64(1)<<width - 1
	for _, key := range keys {
		starts[key>>shift&mask+2]++
	}
	for b := 2; b < len(starts); b++ {
		starts[b] += starts[b-1]
	}
	for i, key := range keys {
		row, next := int32(i), &starts[key>>shift&mask+1]
		if rows != nil {
			row = rows[i]
		}
		toKeys[*next], toRows[*next] = key, row
		*next++
	}
	return starts[:len(starts)-1]
}
