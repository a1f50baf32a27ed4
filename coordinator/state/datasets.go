package state

import (
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

func appendChunk(d *nodev1.DatasetRecord, c *nodev1.AppendChunk, now *timestamppb.Timestamp) error {
	first, chunk, hasIDs := c.GetFirstRow(), c.GetChunk(), c.GetHasIds()
	held := chunkAt(d, first)
	switch {
	case held != nil && held.GetRows() == chunk.GetRows() && held.GetBlob().GetChecksum() == chunk.GetBlob().GetChecksum():
		return nil
	case held != nil || first < d.GetRows():
		return failure.InvalidInput.Errorf("the dataset already has row %d, from a different chunk", first+1)
	case d.GetFinished():
		return failure.WrongState.Errorf("the dataset is finished and takes no more rows")
	case d.HasIds != nil && d.GetHasIds() != hasIDs:
		return failure.InvalidInput.Errorf("either every chunk has ids or none has, but the one from row %d differs from the others", first+1)
	case d.GetSize()+chunk.GetBlob().GetSize() > c.GetMaxSize():
		return failure.InputTooLarge.Errorf("the dataset is larger than the server's limit of %d bytes", c.GetMaxSize())
	}
	d.HasIds, d.AppendTime = &hasIDs, now
	d.Size += chunk.GetBlob().GetSize()
	if d.Early == nil {
		d.Early = map[int32]*nodev1.StoredChunk{}
	}
	d.Early[first] = chunk
	for next := d.Early[d.Rows]; next != nil; next = d.Early[d.Rows] {
		delete(d.Early, d.Rows)
		d.Stored.Chunks = append(d.Stored.Chunks, next)
		d.Rows += next.GetRows()
	}
	return nil
}

// chunkAt returns the chunk that begins at a row, or nil.
func chunkAt(d *nodev1.DatasetRecord, first int32) *nodev1.StoredChunk {
	if first >= d.GetRows() {
		return d.GetEarly()[first]
	}
	for _, chunk := range d.GetStored().GetChunks() {
		if first == 0 {
			return chunk
		}
		first -= chunk.GetRows()
	}
	return nil
}

func finishDataset(d *nodev1.DatasetRecord, c *nodev1.FinishDataset) error {
	switch {
	case d.GetRows() < c.GetRows():
		return failure.WrongState.Errorf("row %d of %d has not arrived", d.GetRows()+1, c.GetRows())
	case d.GetRows() > c.GetRows() || len(d.GetEarly()) > 0:
		return failure.InvalidInput.Errorf("the dataset's chunks overlap, or go past row %d", c.GetRows())
	case d.GetRows() == 0:
		return failure.InvalidInput.Errorf("the dataset has no rows")
	}
	d.Finished = true
	return nil
}
