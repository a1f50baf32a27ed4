package prepare

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"sort"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/num/matrix"
)

const (
	// maxIndexedRows is the most rows whose keys Fit holds at once.
	maxIndexedRows = 8 << 20
	// A longer table is taken in segments of at least so many rows, and in at most so many.
	minSegmentRows, maxSegments = 4 << 20, 64
)

// IndexedRows returns about the most rows of a table whose keys Fit holds at once, if its source can spill.
func IndexedRows(rows int) int { return min(rows, max(maxIndexedRows, 2*segmentRows(rows))) }

func segmentRows(rows int) int { return max(minSegmentRows, rows/maxSegments) }

// spilledIndex is a keyIndex that lies outside memory, as in a Grace hash join (Kitsuregawa, Tanaka and
// Moto-Oka 1983). Each segment of the table leaves its distinct rows in partitions by the leading bits
// of their keys, so that all copies of a row meet in one partition, which is as large as a segment.
type spilledIndex struct {
	rowCounts
	starts        []int // of the table's chunks
	partitionBits int
	runs          [][]spilledRun // by partition and segment
}

// spilledRun is one segment's share of one partition: keys, rows of the table and, unless they are all 1, weights.
type spilledRun struct {
	starts []int32 // of its buckets
	load   func(context.Context) ([]byte, error)
}

// spillRows is indexRows for segments of about so many rows.
func spillRows(ctx context.Context, source *dataset.Source, b *Binding, weights *Column, rows int) (*spilledIndex, error) {
	s := &spilledIndex{starts: source.Starts, partitionBits: min(bits.Len(uint(source.Rows()/rows)), maxBucketBits)}
	s.runs = make([][]spilledRun, 1<<s.partitionBits)
	for lo, hi := 0, 0; lo < source.Chunks(); lo = hi {
		for hi < source.Chunks() && source.Starts[hi]-source.Starts[lo] < rows {
			hi++
		}
		segment := source.Span(lo, hi)
		index, err := indexRows(ctx, segment, b, weights, maxBucketBits)
		if err != nil {
			return nil, err
		}
		s.usable, s.missing = s.usable+index.usable, s.missing+index.missing
		if err := s.add(ctx, segment, index); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// add spills the distinct rows of a segment.
func (s *spilledIndex) add(ctx context.Context, segment *dataset.Source, index *keyIndex) error {
	buckets := 1 << (maxBucketBits - s.partitionBits) // of a partition
	return parallel.With(ctx, len(s.runs), func() func(int) error {
		var m merger
		var keys []uint64
		var rows []int32
		var weights []float64
		return func(partition int) (err error) {
			keys, rows, weights = keys[:0], rows[:0], weights[:0]
			run := spilledRun{starts: []int32{0}}
			for bucket := range buckets {
				for _, r := range m.merge(index, partition*buckets+bucket) {
					keys, rows, weights = append(keys, r.key), append(rows, int32(segment.Starts[r.chunk])+r.row), append(weights, r.weight)
				}
				run.starts = append(run.starts, int32(len(keys)))
			}
			if !slices.ContainsFunc(weights, func(w float64) bool { return w != 1 }) {
				weights = weights[:0]
			}
			run.load, err = segment.Spill(ctx, slices.Concat(packed.Bytes(keys), packed.Bytes(weights), packed.Bytes(rows)))
			s.runs[partition] = append(s.runs[partition], run)
			return err
		}
	})
}

// draw is that of a keyIndex.
func (s *spilledIndex) draw(ctx context.Context, n int, seed uint64) (drawn []distinctRow, distinct int, err error) {
	for _, runs := range s.runs {
		index, rows, err := s.load(ctx, runs)
		if err != nil {
			return nil, 0, err
		}
		floor := 0.0
		if len(drawn) == n {
			floor = drawn[n-1].priority
		}
		more, seen, err := index.drawAbove(ctx, n, floor, seed)
		if err != nil {
			return nil, 0, err
		}
		for _, r := range more {
			row := int(rows[r.chunk][r.row])
			chunk := sort.SearchInts(s.starts, row+1) - 1
			r.chunk, r.row = int32(chunk), int32(row-s.starts[chunk])
			drawn = append(drawn, r)
		}
		drawn, distinct = highest(drawn, n), distinct+seen
	}
	return drawn, distinct, nil
}

// load returns a partition as an index whose chunks are its runs, and the table's row for each of their rows.
func (s *spilledIndex) load(ctx context.Context, runs []spilledRun) (*keyIndex, [][]int32, error) {
	length := func(r spilledRun) int { return int(r.starts[len(r.starts)-1]) }
	places := matrix.Count(length(slices.MaxFunc(runs, func(a, b spilledRun) int { return cmp.Compare(length(a), length(b)) })))
	index, rows := &keyIndex{bucketBits: maxBucketBits - s.partitionBits, chunks: make([]chunkKeys, len(runs))}, make([][]int32, len(runs))
	return index, rows, parallel.Try(ctx, len(runs), func(i int) error {
		data, err := runs[i].load(ctx)
		if err != nil {
			return err
		}
		keysEnd, weightsEnd := 8*length(runs[i]), len(data)-4*length(runs[i])
		index.chunks[i] = chunkKeys{starts: runs[i].starts, keys: packed.Values[uint64](data[:keysEnd]), rows: places}
		if weightsEnd > keysEnd {
			index.chunks[i].weights = packed.Values[float64](data[keysEnd:weightsEnd])
		}
		rows[i] = packed.Values[int32](data[weightsEnd:])
		return nil
	})
}
