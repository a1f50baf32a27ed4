package plan

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// The outputs that several kinds of job have.
const (
	OutputLabels = "labels"
	OutputTree   = "tree"
	OutputModel  = "model"
)

// ChunkBytes is the size that result chunks aim for, well inside gRPC's 4 MiB.
const ChunkBytes = 2 << 20

// ItemChunks divides n items, which may have ids, into spans that each fill a chunk.
func ItemChunks(n int, ids []string) iter.Seq2[int, int] {
	const bytesPerItem = 16 // at most, apart from its id
	return chunkSpans(n, bytesPerItem, ids)
}

// chunkSpans divides n rows into spans that each fill a chunk. A row takes so many bytes, and
// those of its cell in each column of text that is not absent.
func chunkSpans(n, bytesPerRow int, texts ...[]string) iter.Seq2[int, int] {
	texts = slices.DeleteFunc(texts, func(column []string) bool { return len(column) == 0 })
	return func(yield func(lo, hi int) bool) {
		for lo, hi := 0, 0; lo < n; lo = hi {
			for size := 0; hi < n && size < ChunkBytes; hi++ {
				size += bytesPerRow
				for _, column := range texts {
					size += len(column[hi])
				}
			}
			if !yield(lo, hi) {
				return
			}
		}
	}
}

// WriteLabels appends labels to an output, in as many chunks as they need.
func (t *Task) WriteLabels(ctx context.Context, name string, labels *concordv1.Labels) error {
	for lo, hi := range ItemChunks(len(labels.GetClusters()), labels.GetIds()) {
		chunk := &concordv1.Labels{
			Ids:         Span(labels.GetIds(), lo, hi),
			Clusters:    labels.GetClusters()[lo:hi],
			Confidences: Span(labels.GetConfidences(), lo, hi),
			Novelties:   Span(labels.GetNovelties(), lo, hi),
		}
		if err := t.Write(ctx, name, &concordv1.ResultChunk{Content: &concordv1.ResultChunk_Labels{Labels: chunk}}); err != nil {
			return err
		}
	}
	return nil
}

// Span slices a column that may be absent.
func Span[T any](column []T, lo, hi int) []T {
	if len(column) == 0 {
		return nil
	}
	return column[lo:hi]
}

// WriteNumbers appends values to an output whose whole has the given shape. Its columns may have names.
func WriteNumbers[T float32 | float64](ctx context.Context, t *Task, name string, values []T, columns []string, shape ...int64) error {
	for part := range slices.Chunk(packed.Bytes(values), ChunkBytes) {
		numbers := &concordv1.Numbers{Shape: shape, Float64S: part, Columns: columns}
		if _, single := any(values).([]float32); single {
			numbers = &concordv1.Numbers{Shape: shape, Float32S: part, Columns: columns}
		}
		if err := t.Write(ctx, name, &concordv1.ResultChunk{Content: &concordv1.ResultChunk_Numbers{Numbers: numbers}}); err != nil {
			return err
		}
	}
	return nil
}

// WriteColumns writes a table of numbers with named columns. A single column is a vector.
func (t *Task) WriteColumns(ctx context.Context, name string, table matrix.Dense[float64], columns ...string) error {
	shape := []int64{int64(table.Rows), int64(table.Cols)}[:min(2, table.Cols)]
	return WriteNumbers(ctx, t, name, table.Data, columns, shape...)
}

// WriteTree writes a tree as an output.
func (t *Task) WriteTree(ctx context.Context, name string, tree hierarchy.Tree) error {
	const bytesPerMerge = 24 // at most
	for part := range slices.Chunk(tree, ChunkBytes/bytesPerMerge) {
		if err := t.Write(ctx, name, &concordv1.ResultChunk{Content: &concordv1.ResultChunk_Merges{Merges: wire.EncodeMerges(part)}}); err != nil {
			return err
		}
	}
	return nil
}

// WriteFile appends the bytes of a file to an output.
func (t *Task) WriteFile(ctx context.Context, name string, data []byte) error {
	for part := range slices.Chunk(data, ChunkBytes) {
		if err := t.Write(ctx, name, &concordv1.ResultChunk{Content: &concordv1.ResultChunk_Data{Data: part}}); err != nil {
			return err
		}
	}
	return nil
}

// WriteItemLabels writes the labels of source's rows, with their ids.
func (t *Task) WriteItemLabels(ctx context.Context, name string, source *dataset.Source, labels *concordv1.Labels) (err error) {
	if labels.Ids, err = SourceIDs(ctx, source); err != nil {
		return err
	}
	return t.WriteLabels(ctx, name, labels)
}

// SourceIDs returns the ids of source's rows, or nil if they count from 1.
func SourceIDs(ctx context.Context, source *dataset.Source) ([]string, error) {
	var ids []string
	for i := range source.Chunks() {
		chunk, err := source.Chunk(ctx, i)
		if err != nil {
			return nil, err
		}
		if len(chunk.IDs) == 0 { // then no chunk has any
			break
		}
		ids = append(ids, chunk.IDs...)
	}
	return ids, nil
}

// Shortened cuts a user's text to a length that suits a summary.
func Shortened(text string) string { return fmt.Sprintf("%.100s", text) }

// Finite returns the nearest number that JSON can hold, and 0 for NaN.
func Finite(v float64) float64 {
	if math.IsNaN(v) {
		return 0
	}
	return max(-math.MaxFloat64, min(v, math.MaxFloat64))
}

// WriteIDs begins an output of numbers, whose whole has the given shape, with the ids of its rows.
func (t *Task) WriteIDs(ctx context.Context, name string, ids []string, shape ...int64) error {
	const bytesPerID = 6 // beside its text
	for lo, hi := range chunkSpans(len(ids), bytesPerID, ids) {
		numbers := &concordv1.Numbers{Shape: shape, Ids: ids[lo:hi]}
		if err := t.Write(ctx, name, &concordv1.ResultChunk{Content: &concordv1.ResultChunk_Numbers{Numbers: numbers}}); err != nil {
			return err
		}
	}
	return nil
}
