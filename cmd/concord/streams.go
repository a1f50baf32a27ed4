package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/render/output"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func streamsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "streams",
		Short: "Create, list, watch, read and delete a server's streams",
		Example: `  concord stream plants -k 3 < examples/plants.csv
  concord streams labels plants`,
	}
	remove := func(ctx context.Context, c *client.Client, name string) error { return c.DeleteStream(ctx, name) }
	return listing(command, listStreams, createStreamCommand(), getStreamCommand(), watchStreamCommand(), streamLabelsCommand(), removeItemsCommand(),
		eachCommand("delete NAME...", "Delete streams, with their items and models", "concord streams delete plants", remove),
	)
}

func listStreams(command *cobra.Command) *cobra.Command {
	page := func(ctx context.Context, c *client.Client, token string) (*concordv1.ListStreamsResponse, error) {
		return c.Streams.ListStreams(ctx, &concordv1.ListStreamsRequest{PageToken: token})
	}
	return listCommand(command, page, func(all *concordv1.ListStreamsResponse) [][]any {
		rows := [][]any{{"NAME", "ITEMS", "VERSION", "K", "OWNER", "CREATED", "ID"}}
		for _, s := range all.GetStreams() {
			rows = append(rows, []any{s.GetName(), s.GetItems(), s.GetVersion().GetNumber(), len(s.GetVersion().GetClusters()), s.GetOwner(), s.GetCreateTime(), s.GetId()})
		}
		return rows
	})
}

func createStreamCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "create NAME",
		Short:   "Make a stream that has no items yet, and print its id",
		Example: "  concord streams create readings --window 50000",
		Args:    cobra.ExactArgs(1),
	}
	var s streamFlags
	s.register(command.Flags())
	s.reading.registerPreparation(command.Flags())
	return remoteCommand(command, func(ctx context.Context, c *client.Client, args []string) error {
		stream, err := s.create(ctx, c, args[0], false)
		if err == nil {
			_, err = fmt.Println(stream.GetId())
		}
		return err
	})
}

func getStreamCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "get NAME",
		Short:   "Print a stream's options and current version, as JSON",
		Example: "  concord streams get plants",
		Args:    cobra.ExactArgs(1),
	}
	return remoteCommand(command, func(ctx context.Context, c *client.Client, args []string) error {
		response, err := c.Streams.GetStream(ctx, &concordv1.GetStreamRequest{Stream: args[0]})
		if err != nil {
			return err
		}
		return writeJSON(os.Stdout, response.GetStream())
	})
}

func watchStreamCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "watch NAME",
		Short:   "Print a stream's versions and their events as they come, until Ctrl-C",
		Example: "  concord streams watch plants --json",
		Args:    cobra.ExactArgs(1),
	}
	var after int64
	command.Flags().Var(whole[int64]{&after}, "after", "begin after version `N` (default: with the oldest that is remembered)")
	asJSON := command.Flags().Bool("json", false, "print a line of JSON for each version")
	return remoteCommand(command, func(ctx context.Context, c *client.Client, args []string) error {
		err := c.WatchStream(ctx, args[0], after, func(v *concordv1.StreamVersion) error {
			if *asJSON {
				return writeJSONLine(os.Stdout, v)
			}
			_, err := fmt.Println(describeVersion(v))
			return err
		})
		if ctx.Err() != nil { // the way that a watch ends
			return nil
		}
		return err
	})
}

func streamLabelsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "labels NAME",
		Short:   "Print the current labels of a stream's retained items",
		Example: "  concord streams labels plants",
		Args:    cobra.ExactArgs(1),
	}
	return remoteCommand(command, func(ctx context.Context, c *client.Client, args []string) error {
		csv := output.CSV{To: os.Stdout}
		return c.ReadLabels(ctx, args[0], func(labels *concordv1.Labels, version int64) error {
			return csv.StreamLabels(ctx, labels, labels.GetIds(), 0, version)
		})
	})
}

func removeItemsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "remove NAME ID...",
		Short:   "Remove items from a stream, and refit it",
		Example: "  concord streams remove plants 7 12",
		Args:    cobra.MinimumNArgs(2),
	}
	return remoteCommand(command, func(ctx context.Context, c *client.Client, args []string) error {
		const idsPerCall = 10_000
		removed := 0
		for ids := range slices.Chunk(args[1:], idsPerCall) {
			response, err := c.Streams.RemoveItems(ctx, &concordv1.RemoveItemsRequest{Stream: args[0], Ids: ids})
			if err != nil {
				return err
			}
			removed += int(response.GetRemoved())
		}
		fmt.Fprintf(os.Stderr, "items removed: %d\n", removed)
		return nil
	})
}
