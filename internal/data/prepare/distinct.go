package prepare

import (
	"cmp"
	"context"
	"slices"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/parallel"
)

// Distinct is the rows of a table that differ and weigh something, in an order
// that depends on their content alone.
type Distinct struct {
	Rows    []int32   // the first of each set of copies
	Weights []float64 // of each set
	Of      []int32   // by row of the table: its place in Rows, or -1 if it weighs 0
}

// Distinct merges the rows that were equal as read.
func (t *Table) Distinct(ctx context.Context) (Distinct, error) {
	c, d := t.keyIndex, Distinct{Of: memory.Make[int32](t.Rows)}
	for i, weight := range t.Weights {
		if weight == 0 {
			d.Of[i] = -1
		}
	}
	turns := parallel.NewTurns(1 << c.bucketBits)
	err := parallel.With(ctx, 1<<c.bucketBits, func() func(int) error {
		var m merger
		var keys []uint64
		var places []int32 // in d.Rows, of m.distinct
		return func(bucket int) error {
			defer turns.End(bucket)
			keys = keys[:0]
			for _, r := range m.merge(c, bucket) {
				keys = append(keys, r.key)
			}
			slices.Sort(keys)
			places = memory.Resize(places, len(keys))
			err := turns.Take(ctx, bucket, func() error {
				for _, key := range keys {
					at := *m.find(key) - 1
					r := m.distinct[at]
					places[at] = int32(len(d.Rows))
					d.Rows, d.Weights = append(d.Rows, t.rowOf(r.chunk, r.row)), append(d.Weights, r.weight)
				}
				return nil
			})
			for i := range c.chunks {
				share := &c.chunks[i]
				for e := share.starts[bucket]; e < share.starts[bucket+1]; e++ {
					d.Of[t.rowOf(int32(i), share.rows[e])] = places[*m.find(share.keys[e])-1]
				}
			}
			return err
		}
	})
	return d, err
}

// Sample draws n of the distinct rows by their content, with weights that stand
// for all rows, or takes all if there are no more. It also counts them all.
func (t *Table) Sample(ctx context.Context, n int, seed uint64) (rows []int32, weights []float64, distinct int, err error) {
	drawn, distinct, err := t.keyIndex.draw(ctx, n+1, seed)
	s := sampleOf(drawn).first(n)
	for _, r := range drawn[:len(s.rows)] {
		rows = append(rows, t.rowOf(r.chunk, r.row))
	}
	return rows, s.weights, distinct, err
}

// rowOf returns the table's row for a usable row of a chunk.
func (t *Table) rowOf(chunk, row int32) int32 {
	item := int32(t.starts[chunk]) + row
	if t.Kept == nil {
		return item
	}
	place, _ := slices.BinarySearch(t.Kept, item)
	return int32(place)
}

// distinctRow is the first of the rows that have one key, with the weight of them all.
type distinctRow struct {
	key        uint64
	weight     float64
	priority   float64
	chunk, row int32
}

// merger finds the distinct rows of one bucket after another.
type merger struct {
	table        []int32 // open addressing; 1 + an index into distinct
	distinct     []distinctRow
	weightedRows []weightedRow
}

type weightedRow struct {
	weight float64
	place  int32 // in distinct
}

// mergeBatch is how many rows a merger makes room for at a time.
const mergeBatch = 256

// merge returns the distinct rows of a bucket. They last until the next call.
func (m *merger) merge(c *keyIndex, bucket int) []distinctRow {
	m.distinct, m.weightedRows = m.distinct[:0], m.weightedRows[:0]
	clear(m.table)
	for i := range c.chunks {
		share := &c.chunks[i]
		for lo, end := share.starts[bucket], share.starts[bucket+1]; lo < end; lo += mergeBatch {
			if 4*(len(m.distinct)+mergeBatch) > len(m.table) {
				m.grow()
			}
			m.add(share, int32(i), lo, min(end, lo+mergeBatch))
		}
	}
	// Weights add up from the least, so that their sum does not depend on the rows' order.
	slices.SortFunc(m.weightedRows, func(a, b weightedRow) int { return cmp.Compare(a.weight, b.weight) })
	for _, r := range m.weightedRows {
		m.distinct[r.place].weight += r.weight
	}
	return m.distinct
}

// add takes entries lo to hi-1 of a chunk, for which the table has room.
func (m *merger) add(share *chunkKeys, chunk, lo, hi int32) {
	n, rows := int32(len(m.distinct)), share.rows[lo:hi]
	m.distinct = slices.Grow(m.distinct, len(rows))[:int(n)+len(rows)]
	for e, key := range share.keys[lo:hi] {
		place := m.find(key)
		if *place == 0 {
			r := &m.distinct[n]
			r.key, r.weight, r.chunk, r.row = key, 0, chunk, rows[e]
			n++
			*place = n
		}
		if share.weights == nil {
			m.distinct[*place-1].weight++
		} else {
			m.weightedRows = append(m.weightedRows, weightedRow{share.weights[rows[e]], *place - 1})
		}
	}
	m.distinct = m.distinct[:n]
}

func (m *merger) grow() {
	m.table = make([]int32, max(4*mergeBatch, 4*len(m.table)))
	for i, known := range m.distinct {
		*m.find(known.key) = int32(i + 1)
	}
}

func (m *merger) find(key uint64) *int32 {
	mask := uint64(len(m.table) - 1)
	for i := key & mask; ; i = (i + 1) & mask {
		if place := &m.table[i]; *place == 0 || m.distinct[*place-1].key == key {
			return place
		}
	}
}
