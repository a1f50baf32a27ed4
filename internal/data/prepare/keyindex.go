package prepare

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/num/matrix"
)

// keyIndex holds the hash (key) of every usable row, partitioned into buckets by the leading bits, so that each bucket
// can be searched for duplicates within the processor's cache.
type keyIndex struct {
	rowCounts
	bucketBits int
	chunks     []chunkKeys
}

// rowCounts is how many rows are usable, and how many cells are missing.
type rowCounts struct{ usable, missing int }

const maxBucketBits = 10

// bucketBitsFor makes buckets that fit in the cache.
func bucketBitsFor(rows int) int {
	const bucketRows = 1 << 14
	return min(bits.Len(uint(rows/bucketRows)), maxBucketBits)
}

// chunkKeys is a chunk's share of a keyIndex. Bucket b is entries starts[b] to
// starts[b+1]-1. A row of weight 0 has no entry.
type chunkKeys struct {
	starts   []int32
	keys     []uint64
	rows     []int32
	weights  []float64 // by row; nil if every row weighs 1
	unusable []int32   // rows, ascending
	missing  int
}

// indexRows checks and hashes every row. weights is the column that holds them, or nil.
func indexRows(ctx context.Context, source *dataset.Source, b *Binding, weights *Column, bucketBits int) (*keyIndex, error) {
	c := &keyIndex{rowCounts: rowCounts{usable: source.Rows()}, bucketBits: bucketBits, chunks: make([]chunkKeys, source.Chunks())}
	allKeys, allRows := memory.Make[uint64](source.Rows()), memory.Make[int32](source.Rows())
	err := parallel.With(ctx, source.Chunks(), func() func(int) error {
		s := b.rowChecker()
		var keys []uint64
		return func(i int) error {
			chunk, err := source.Chunk(ctx, i)
			if err != nil {
				return err
			}
			share, first := &c.chunks[i], source.Starts[i]-source.Starts[0]
			if share.weights, err = readWeights(source, i, chunk, weights); err != nil {
				return err
			}
			keys = memory.Resize(keys, chunk.Rows)
			if share.unusable, share.missing, err = s.checkRows(keys, b.withGaps(chunk), source.Starts[i]); err != nil {
				return err
			}
			share.keys, share.rows = allKeys[first:], allRows[first:]
			share.bucketSort(keys, c.bucketBits)
			return nil
		}
	})
	for _, share := range c.chunks {
		c.usable -= len(share.unusable)
		c.missing += share.missing
	}
	return c, err
}

// readWeights returns the weights of the rows of chunk i, or nil if there is no column for them.
func readWeights(source *dataset.Source, i int, chunk *dataset.Chunk, column *Column) ([]float64, error) {
	const maxWeight = 1e100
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
		} else if w < 0 || w > maxWeight {
			return nil, fault.Invalidf("%v, %s is %v, but a weight must lie between 0 and %v", r, describe(*column), w, maxWeight)
		}
	}
	return weights, nil
}

// bucketSort sorts the keys of a chunk's rows into buckets, by counting.
func (c *chunkKeys) bucketSort(keys []uint64, bucketBits int) {
	var rows []int32 // nil for all
	if c.weights != nil || c.unusable != nil {
		rows = c.usableRows(len(keys))
		rows = slices.DeleteFunc(rows, func(row int32) bool { return c.weights != nil && c.weights[row] == 0 })
		keys = matrix.Pick(keys, rows)
	}
	shift, starts := 64-bucketBits, make([]int32, 1<<bucketBits+2)
	for _, key := range keys {
		starts[key>>shift+2]++
	}
	for b := 2; b < len(starts); b++ {
		starts[b] += starts[b-1]
	}
	toKeys, toRows := c.keys[:len(keys)], c.rows[:len(keys)]
	clear(toKeys) // brings them into the cache in order, which is faster than a miss in each bucket
	clear(toRows)
	for i, key := range keys {
		row, next := int32(i), &starts[key>>shift+1]
		if rows != nil {
			row = rows[i]
		}
		toKeys[*next], toRows[*next] = key, row
		*next++
	}
	c.starts = starts
}

// usableRows lists those of a chunk's n rows.
func (c *chunkKeys) usableRows(n int) []int32 {
	rows := matrix.Count(n)
	for _, row := range c.unusable {
		rows[row] = -1
	}
	return slices.DeleteFunc(rows, func(row int32) bool { return row < 0 })
}
