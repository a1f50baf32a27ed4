package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/render/output"
)

func backupCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "backup FILE",
		Short:   "Save all that a cluster holds in one file (- is standard output)",
		Example: "  concord backup concord.backup",
		Args:    cobra.ExactArgs(1),
	}
	return remoteCommand(command, func(ctx context.Context, c *client.Client, args []string) error {
		if args[0] == "-" {
			return c.Backup(ctx, os.Stdout)
		}
		if err := output.CheckFile(args[0], credentialFiles(command.Flags())); err != nil {
			return err
		}
		return output.WriteFile(args[0], 0o600, func(archive io.Writer) error {
			if err := c.Backup(ctx, archive); err != nil {
				return err
			}
			return output.Sync(archive)
		})
	})
}

func restoreCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "restore FILE",
		Short:   "Load a backup into a new, empty cluster (- is standard input)",
		Example: "  concord restore concord.backup",
		Args:    cobra.ExactArgs(1),
	}
	return remoteCommand(command, func(ctx context.Context, c *client.Client, args []string) (err error) {
		archive := os.Stdin
		if args[0] != "-" {
			if archive, err = os.Open(args[0]); err != nil {
				return fault.Invalidf("%w", err)
			}
			defer archive.Close()
		}
		restored, err := c.Restore(ctx, archive)
		if err == nil {
			fmt.Fprintf(os.Stderr, "restored: datasets %d, jobs %d, models %d, streams %d\n",
				restored.GetDatasets(), restored.GetJobs(), restored.GetModels(), restored.GetStreams())
		}
		return err
	})
}
