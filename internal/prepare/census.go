package prepare

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/concord/concord/internal/dataset"
	"github.com/concord/concord/internal/fault"
	"github.com/concord/concord/internal/parallel"
)

// census is the keys of a table's usable rows, in buckets by their first bits,
// so that each bucket can be searched for duplicates within the processor's cache.
type census struct {
	bucketBits      int
	chunks          []chunkKeys
	usable, missing int
}

// chunkKeys is a chunk's share of a census. Bucket b is entries starts[b] to starts[b+1]-1.
type chunkKeys struct {
	starts          []int32
	keys            []uint64
	rows            []int32
	weights         []float64 // by row; nil if every row weighs 1
	usable, missing int
}

// takeCensus checks and hashes every row. weights is the column that holds them, or nil.
func takeCensus(ctx context.Context, source *dataset.Source, b *Binding, weights *Column) (*census, error) {
	const bucketRows, mostBucketBits = 1 << 14, 10
	c := &census{bucketBits: min(bits.Len(uint(source.Rows()/bucketRows)), mostBucketBits), chunks: make([]chunkKeys, source.Chunks())}
	err := parallel.With(ctx, source.Chunks(), func() func(int) error {
		s := b.screener()
		var keys []uint64
		var rows []int32
		return func(i int) error {
			chunk, err := source.Chunk(ctx, i)
			if err != nil {
				return err
			}
			share := &c.chunks[i]
			if share.weights, err = readWeights(source, i, chunk, weights); err != nil {
				return err
			}
			keys, rows = keys[:0], rows[:0]
			for row := range chunk.Rows {
				key, missing, usable, err := s.screen(rowRef{chunk, row, source.Starts[i] + row})
				if err != nil {
					return err
				}
				share.missing += missing
				if usable {
					share.usable++
				}
				if usable && (weights == nil || share.weights[row] > 0) {
					keys, rows = append(keys, key), append(rows, int32(row))
				}
			}
			share.file(keys, rows, c.bucketBits)
			return nil
		}
	})
	for _, share := range c.chunks {
		c.usable += share.usable
		c.missing += share.missing
	}
	return c, err
}

// readWeights returns the weights of the rows of chunk i, or nil if there is no column for them.
func readWeights(source *dataset.Source, i int, chunk *dataset.Chunk, column *Column) ([]float64, error) {
	const heaviest = 1e100
	if column == nil {
		return nil, nil
	}
	width, _ := source.Schema.Widths()
	slot := source.Schema.Slots()[column.Index]
	weights := make([]float64, chunk.Rows)
	for row := range weights {
		weights[row] = chunk.Number(width, row, slot)
		r := rowRef{chunk, row, source.Starts[i] + row}
		if w := weights[row]; math.IsNaN(w) {
			return nil, fault.Invalidf("%v, %s has no value, and every row needs a weight", r, describe(*column))
		} else if w < 0 || w > heaviest {
			return nil, fault.Invalidf("%v, %s is %v, but a weight must lie between 0 and %v", r, describe(*column), w, heaviest)
		}
	}
	return weights, nil
}

// file sorts keys into buckets, by counting.
func (c *chunkKeys) file(keys []uint64, rows []int32, bucketBits int) {
	shift := 64 - bucketBits
	c.starts = make([]int32, 1<<bucketBits+2)
	for _, key := range keys {
		c.starts[key>>shift+2]++
	}
	for b := 2; b < len(c.starts); b++ {
		c.starts[b] += c.starts[b-1]
	}
	c.keys, c.rows = make([]uint64, len(keys)), make([]int32, len(keys))
	for i, key := range keys {
		next := &c.starts[key>>shift+1]
		c.keys[*next], c.rows[*next] = key, rows[i]
		*next++
	}
}

// distinctRow stands for all the rows that have one key.
type distinctRow struct {
	key        uint64
	weight     float64
	priority   float64
	chunk, row int32
}

// merger finds the distinct rows of one bucket after another.
type merger struct {
	table    []int32 // open addressing; 1 + an index into distinct
	distinct []distinctRow
	weighed  []distinctRow
}

// merge returns the distinct rows of a bucket. They last until the next call.
func (m *merger) merge(c *census, bucket int) []distinctRow {
	m.distinct, m.weighed = m.distinct[:0], m.weighed[:0]
	clear(m.table)
	for i := range c.chunks {
		share := &c.chunks[i]
		for e := share.starts[bucket]; e < share.starts[bucket+1]; e++ {
			r := distinctRow{key: share.keys[e], weight: 1, chunk: int32(i), row: share.rows[e]}
			if share.weights == nil {
				m.add(r)
			} else {
				r.weight = share.weights[r.row]
				m.weighed = append(m.weighed, r)
			}
		}
	}
	// Weights add up from the least, so that their sum does not depend on the rows' order.
	slices.SortFunc(m.weighed, func(a, b distinctRow) int { return cmp.Compare(a.weight, b.weight) })
	for _, r := range m.weighed {
		m.add(r)
	}
	return m.distinct
}

func (m *merger) add(r distinctRow) {
	if 4*len(m.distinct) >= len(m.table) {
		m.table = make([]int32, max(256, 4*len(m.table)))
		for i, known := range m.distinct {
			*m.find(known.key) = int32(i + 1)
		}
	}
	if place := m.find(r.key); *place > 0 {
		m.distinct[*place-1].weight += r.weight
	} else {
		m.distinct = append(m.distinct, r)
		*place = int32(len(m.distinct))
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
