package plan

import (
	"context"
	"fmt"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Source opens the task's dataset of the given role.
func (t *Task) Source(ctx context.Context, role string) (*dataset.Source, error) {
	stored := t.GetWork().GetDatasets()[role]
	if stored == nil {
		return nil, fmt.Errorf("step %s was given no dataset %q", t.GetStep(), role)
	}
	if err := wire.ExpectColumns(ColumnCount(stored)); err != nil {
		return nil, err
	}
	var schema concordv1.Schema
	if err := t.Read(ctx, stored.GetSchema(), &schema); err != nil {
		return nil, err
	}
	starts := []int{int(stored.GetFirstRow())}
	for i, chunk := range stored.GetChunks() {
		starts = append(starts, starts[i]+int(chunk.GetRows()))
	}
	load := func(ctx context.Context, i int) (*dataset.Chunk, error) {
		chunk := stored.GetChunks()[i]
		data, err := t.Blobs.Get(ctx, chunk.GetBlob())
		if err != nil {
			return nil, err
		}
		rows, err := wire.OpenChunk(data, chunk, starts[i], stored, &schema)
		if err != nil {
			return nil, err
		}
		return wire.DecodeRows(rows), nil
	}
	return &dataset.Source{Schema: wire.DecodeSchema(&schema), Starts: starts, Chunk: load, Spill: t.spill}, nil
}

// spill writes a blob that no output names, so it becomes garbage when the task ends.
func (t *Task) spill(ctx context.Context, data []byte) (func(context.Context) ([]byte, error), error) {
	blob, err := t.Blobs.Put(ctx, data)
	return func(ctx context.Context) ([]byte, error) { return t.GetOnce(ctx, blob) }, err
}

// RowCount returns the number of rows in a stored dataset.
func RowCount(stored *nodev1.StoredDataset) int {
	rows := 0
	for _, chunk := range stored.GetChunks() {
		rows += int(chunk.GetRows())
	}
	return rows
}

// ColumnCount returns the number of numeric and text columns in a stored dataset.
func ColumnCount(stored *nodev1.StoredDataset) int {
	return int(stored.GetNumberColumns() + stored.GetTextColumns())
}

// StoredSize returns the bytes in a stored dataset's chunks.
func StoredSize(stored *nodev1.StoredDataset) (bytes int64) {
	for _, chunk := range stored.GetChunks() {
		bytes += chunk.GetBlob().GetSize()
	}
	return bytes
}
