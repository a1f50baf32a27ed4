package coordinator

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"google.golang.org/grpc/status"

	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// A backup is a tar archive: a snapshot under this name, and then each blob that it names.
func snapshotName(snapshot []byte) string {
	return fmt.Sprintf("concord-state-%08x", blob.Checksum(snapshot))
}

// Backup writes the state as it is now, with all its blobs.
func (l *Leader) Backup(ctx context.Context, to io.Writer) error {
	var snapshot []byte
	var blobs []*nodev1.Blob
	holders := map[string]string{}
	err := l.Read(ctx, func(v View) (err error) {
		for _, record := range slices.SortedFunc(v.Records(), state.BySequence) {
			for _, b := range blob.In(record) {
				if holders[b.GetName()] == "" {
					blobs, holders[b.GetName()] = append(blobs, b), state.Describe(record)
				}
			}
		}
		v.Hold(ctx, blobs)
		snapshot, err = v.Encode()
		return err
	})
	if err != nil {
		return err
	}
	archive := tar.NewWriter(to)
	if err := addFile(archive, snapshotName(snapshot), snapshot); err != nil {
		return err
	}
	for _, b := range blobs {
		data, err := l.Blobs().Read(ctx, b)
		if failure.Damaged.Is(err) {
			return failure.Damaged.Errorf("%s is damaged; delete it and back up again: %s", holders[b.GetName()], status.Convert(err).Message())
		}
		if err == nil {
			err = addFile(archive, b.GetName(), data)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func addFile(archive *tar.Writer, name string, data []byte) error {
	err := archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(data)), Mode: 0o600})
	if err == nil {
		_, err = archive.Write(data)
	}
	return err
}

// Restore loads all of a backup or none, and returns its records. The blobs get new names, in this cluster's space.
func (l *Leader) Restore(ctx context.Context, from io.Reader) ([]*nodev1.Record, error) {
	if err := l.Read(ctx, View.CheckEmpty); err != nil {
		return nil, err
	}
	archive := tar.NewReader(from)
	name, snapshot, err := nextFile(archive)
	if err != nil || name != snapshotName(snapshot) {
		return nil, fault.Invalidf("this is not a backup, or its beginning is damaged")
	}
	saved, err := state.Decode(snapshot)
	if err != nil {
		return nil, err
	}
	records, wanted := slices.SortedFunc(saved.Records(), state.BySequence), map[string][]*nodev1.Blob{}
	for _, record := range records {
		for _, b := range blob.In(record) {
			wanted[b.GetName()] = append(wanted[b.GetName()], b)
		}
	}
	writer, done := l.Upload()
	defer done()
	if err := restoreBlobs(ctx, archive, writer, wanted); err != nil {
		return nil, err
	}
	_, err = l.Commit(ctx, &nodev1.Command{Change: &nodev1.Command_Import{Import: &nodev1.Import{Records: records}}})
	return records, err
}

// restoreBlobs stores each wanted blob, and renames every mention of it.
func restoreBlobs(ctx context.Context, archive *tar.Reader, writer *blob.Writer, wanted map[string][]*nodev1.Blob) error {
	for len(wanted) > 0 {
		name, data, err := nextFile(archive)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return fault.Invalidf("the backup is cut short: %d blobs are missing", len(wanted))
		}
		mentions := wanted[name]
		if err != nil || len(mentions) == 0 || !blob.Matches(mentions[0], data) {
			return fault.Invalidf("the backup is damaged, %d blobs before its end", len(wanted))
		}
		stored, err := writer.Put(ctx, data)
		if err != nil {
			return err
		}
		for _, mention := range mentions {
			mention.Name = stored.GetName()
		}
		delete(wanted, name)
	}
	return nil
}

func nextFile(archive *tar.Reader) (name string, data []byte, err error) {
	header, err := archive.Next()
	if err != nil {
		return "", nil, err
	}
	data, err = io.ReadAll(archive)
	return header.Name, data, err
}
