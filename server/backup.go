package server

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/concord/concord/internal/node/blob"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func (adminService) Backup(_ *concordv1.BackupRequest, stream concordv1.AdminService_BackupServer) error {
	ctx := stream.Context()
	archive := bufio.NewWriterSize(backupWriter{stream}, blob.PieceBytes)
	if err := callOf(ctx).Backup(ctx, archive); err != nil {
		return err
	}
	return archive.Flush()
}

type backupWriter struct {
	stream concordv1.AdminService_BackupServer
}

func (w backupWriter) Write(data []byte) (int, error) {
	for piece := range slices.Chunk(data, blob.PieceBytes) {
		if err := w.stream.Send(&concordv1.BackupResponse{Data: bytes.Clone(piece)}); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

func (adminService) Restore(stream concordv1.AdminService_RestoreServer) error {
	ctx := stream.Context()
	archive := &restoreReader{stream: stream}
	records, err := callOf(ctx).Restore(ctx, archive)
	if archive.err != nil && !errors.Is(archive.err, io.EOF) {
		return archive.err
	}
	if err != nil {
		return err
	}
	response := &concordv1.RestoreResponse{}
	for _, record := range records {
		switch {
		case record.GetDataset() != nil:
			response.Datasets++
		case record.GetJob() != nil:
			response.Jobs++
		case record.GetModel() != nil:
			response.Models++
		case record.GetStream() != nil:
			response.Streams++
		}
	}
	return stream.SendAndClose(response)
}

type restoreReader struct {
	stream concordv1.AdminService_RestoreServer
	unread []byte
	err    error
}

func (r *restoreReader) Read(into []byte) (int, error) {
	for len(r.unread) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		var piece *concordv1.RestoreRequest
		piece, r.err = r.stream.Recv()
		r.unread = piece.GetData()
	}
	n := copy(into, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}
