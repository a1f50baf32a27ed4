package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// archiveSilence allows for a slow store: a backup has no heartbeat.
const archiveSilence = time.Minute

// Backup writes an archive of all that the cluster holds. Two servers' archives
// differ, so a backup that has begun cannot move to another.
func (c *Client) Backup(ctx context.Context, archive io.Writer) error {
	return c.servers.retry(ctx, func(ctx context.Context, a *attempt) error {
		a.silence = max(a.silence, archiveSilence)
		stream, err := concordv1.NewAdminServiceClient(a.connection).Backup(ctx, &concordv1.BackupRequest{})
		if err != nil {
			return err
		}
		err = each(a, stream, func(response *concordv1.BackupResponse) error {
			_, err := archive.Write(response.GetData())
			return err
		})
		if err != nil && a.heard {
			return fmt.Errorf("the backup broke off: %s", plain(err).Error())
		}
		return err
	})
}

// Restore loads an archive into a cluster that holds nothing yet.
func (c *Client) Restore(ctx context.Context, archive io.Reader) (*concordv1.RestoreResponse, error) {
	// The archive can be read only once, so first find a server that has a leader.
	if _, err := c.Admin.ListMembers(ctx, &concordv1.ListMembersRequest{}); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := c.Admin.Restore(ctx)
	if err != nil {
		return nil, plain(err)
	}
	for {
		piece := make([]byte, pieceBytes)
		n, err := io.ReadFull(archive, piece)
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, err
		}
		if n == 0 || stream.Send(&concordv1.RestoreRequest{Data: piece[:n]}) != nil {
			response, err := stream.CloseAndRecv()
			return response, plain(err)
		}
	}
}
