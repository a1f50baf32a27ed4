package job

import (
	"context"
	"iter"
	"slices"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// chunkBytes is the size that result chunks aim for, well inside gRPC's 4 MiB.
const chunkBytes = 2 << 20

// itemChunks divides n items, which may have ids, into spans that each fill a chunk.
func itemChunks(n int, ids []string) iter.Seq2[int, int] {
	const bytesPerItem = 16 // at most, apart from its id
	return func(yield func(lo, hi int) bool) {
		for lo, hi := 0, 0; lo < n; lo = hi {
			for size := 0; hi < n && size < chunkBytes; hi++ {
				size += bytesPerItem
				if len(ids) > 0 {
					size += len(ids[hi])
				}
			}
			if !yield(lo, hi) {
				return
			}
		}
	}
}

// writeLabels appends labels to an output, in as many chunks as they need.
func (t *task) writeLabels(ctx context.Context, name string, labels *concordv1.Labels) error {
	for lo, hi := range itemChunks(len(labels.GetClusters()), labels.GetIds()) {
		chunk := &concordv1.Labels{
			Ids:         span(labels.GetIds(), lo, hi),
			Clusters:    labels.GetClusters()[lo:hi],
			Confidences: span(labels.GetConfidences(), lo, hi),
			Novelties:   span(labels.GetNovelties(), lo, hi),
		}
		if err := t.write(ctx, name, &concordv1.ResultChunk{Content: &concordv1.ResultChunk_Labels{Labels: chunk}}); err != nil {
			return err
		}
	}
	return nil
}

// span slices a column that may be absent.
func span[T any](column []T, lo, hi int) []T {
	if len(column) == 0 {
		return nil
	}
	return column[lo:hi]
}

// writeNumbers appends values to an output whose whole has the given shape.
func writeNumbers[T float32 | float64](ctx context.Context, t *task, name string, values []T, shape ...int64) error {
	for part := range slices.Chunk(packed.Bytes(values), chunkBytes) {
		numbers := &concordv1.Numbers{Shape: shape, Float64S: part}
		if _, single := any(values).([]float32); single {
			numbers = &concordv1.Numbers{Shape: shape, Float32S: part}
		}
		if err := t.write(ctx, name, &concordv1.ResultChunk{Content: &concordv1.ResultChunk_Numbers{Numbers: numbers}}); err != nil {
			return err
		}
	}
	return nil
}

// writeColumns writes a table of numbers with named columns. A single column is a vector.
func (t *task) writeColumns(ctx context.Context, name string, table matrix.Dense[float64], columns ...string) error {
	shape := []int64{int64(table.Rows), int64(table.Cols)}[:min(2, table.Cols)]
	for part := range slices.Chunk(packed.Bytes(table.Data), chunkBytes) {
		numbers := &concordv1.Numbers{Shape: shape, Float64S: part, Columns: columns}
		if err := t.write(ctx, name, &concordv1.ResultChunk{Content: &concordv1.ResultChunk_Numbers{Numbers: numbers}}); err != nil {
			return err
		}
	}
	return nil
}

// writeTree writes a tree as an output.
func (t *task) writeTree(ctx context.Context, name string, tree hierarchy.Tree) error {
	const bytesPerMerge = 24 // at most
	for part := range slices.Chunk(tree, chunkBytes/bytesPerMerge) {
		if err := t.write(ctx, name, &concordv1.ResultChunk{Content: &concordv1.ResultChunk_Merges{Merges: wire.EncodeMerges(part)}}); err != nil {
			return err
		}
	}
	return nil
}

// writeFile appends the bytes of a file to an output.
func (t *task) writeFile(ctx context.Context, name string, data []byte) error {
	for part := range slices.Chunk(data, chunkBytes) {
		if err := t.write(ctx, name, &concordv1.ResultChunk{Content: &concordv1.ResultChunk_Data{Data: part}}); err != nil {
			return err
		}
	}
	return nil
}

// writeItemLabels writes the labels of source's rows, with their ids.
func (t *task) writeItemLabels(ctx context.Context, name string, source *dataset.Source, labels *concordv1.Labels) (err error) {
	if labels.Ids, err = sourceIDs(ctx, source); err != nil {
		return err
	}
	return t.writeLabels(ctx, name, labels)
}

// sourceIDs returns the ids of source's rows, or nil if they count from 1.
func sourceIDs(ctx context.Context, source *dataset.Source) ([]string, error) {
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
