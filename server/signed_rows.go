package server

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/node/failure"
	"github.com/concord/concord/internal/node/signed"
	"github.com/concord/concord/internal/node/store"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const (
	// maxOpenUploads bounds what one client can put into the store that no quota counts yet.
	maxOpenUploads = 64
	// uploadWait is how long after its signing an upload can be appended. It is garbage from then on.
	uploadWait = 2 * signed.Lifetime
)

// uploadKey finds an upload only for the dataset that it was signed for, and in the same epoch: see garbage in package coordinator.
type uploadKey struct {
	leader        *coordinator.Leader
	dataset, name string
}

// openUpload is a chunk that a client has been given a URL for, and has yet to append.
type openUpload struct {
	blob  *nodev1.Blob
	close func()
}

func (s datasetService) SignRows(ctx context.Context, request *concordv1.SignRowsRequest) (*concordv1.SignRowsResponse, error) {
	c, size, welcome := callOf(ctx), request.GetSize(), false
	err := c.Find(ctx, func(v coordinator.View) error {
		record, err := v.Find(c.caller.viewer(), state.Dataset, request.GetDataset())
		d := record.GetDataset()
		welcome = v.Allows(state.UncheckedFormat) && !d.GetFinished() && size <= min(maxMessageBytes, s.config.Limits.DatasetBytes-d.GetSize())
		return err
	})
	if err = cmp.Or(err, s.checkQuota(c, "")); err != nil {
		return nil, err
	}
	if !welcome || !s.openUploads.enter(c.caller.name, maxOpenUploads) {
		return &concordv1.SignRowsResponse{}, nil
	}
	writer, done := c.Upload()
	upload := &openUpload{blob: &nodev1.Blob{Name: writer.Scope + ".1", Size: size, Checksum: request.GetCrc32C()}, close: func() {
		done()
		s.openUploads.leave(c.caller.name)
	}}
	url := s.signer.put(ctx, upload.blob, request.GetMd5())
	if url == nil {
		upload.close()
		return &concordv1.SignRowsResponse{}, nil
	}
	key := uploadKey{c.Leader, request.GetDataset(), upload.blob.GetName()}
	s.signedUploads.Store(key, upload)
	time.AfterFunc(cmp.Or(s.config.uploadWait, uploadWait), func() {
		if _, abandoned := s.signedUploads.LoadAndDelete(key); abandoned {
			upload.close()
			c.Sweep()
		}
	})
	return &concordv1.SignRowsResponse{Url: url, Upload: key.name}, nil
}

// appendUploaded adds a chunk that the leader has not seen. The tasks that read it check its content.
func (s datasetService) appendUploaded(ctx context.Context, shape *nodev1.StoredDataset, request *concordv1.AppendRowsRequest) error {
	rows := request.GetUploaded()
	found, _ := s.signedUploads.LoadAndDelete(uploadKey{callOf(ctx).Leader, request.GetDataset(), rows.GetUpload()})
	upload, ok := found.(*openUpload)
	if !ok {
		return failure.WrongState.Errorf("the upload has been used, has expired or is another leader's: send its rows again")
	}
	defer upload.close()
	chunk := &nodev1.StoredChunk{Blob: upload.blob, Rows: rows.GetCount(), Precision: rows.GetPrecision(), Unchecked: &nodev1.Unchecked{HasIds: rows.GetHasIds()}}
	if err := wire.CheckClaims(chunk, int(request.GetFirstRow()), shape); err != nil {
		return err
	}
	size, err := s.signer.store.Size(ctx, upload.blob.GetName())
	if errors.Is(err, store.ErrNotFound) || err == nil && size != upload.blob.GetSize() {
		return failure.WrongState.Errorf("the upload is not in the store: send its rows again")
	}
	if err != nil {
		return err
	}
	_, err = change(ctx, &nodev1.Command{Record: request.GetDataset(), Change: &nodev1.Command_AppendChunk{AppendChunk: &nodev1.AppendChunk{
		FirstRow: request.GetFirstRow(), Chunk: chunk, HasIds: rows.GetHasIds(), MaxSize: s.config.Limits.DatasetBytes,
	}}})
	return err
}

// sendSigned sends URLs for an output's stored chunks up to the last large one, and returns the first chunk that is left to send.
func (n *node) sendSigned(ctx context.Context, output *nodev1.Output, next int, send func(*concordv1.ReadResultResponse) error) (int, error) {
	stored := output.GetChunks()
	for len(stored) > 0 && stored[len(stored)-1].GetSize() < signed.MinBytes {
		stored = stored[:len(stored)-1]
	}
	for ; next < len(stored); next++ {
		url := n.signer.get(ctx, stored[next])
		if url == nil {
			break
		}
		if err := send(&concordv1.ReadResultResponse{Url: url}); err != nil {
			return next, err
		}
	}
	return next, nil
}
