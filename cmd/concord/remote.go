package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/concord/concord/client"
)

// remoteCommand makes a command that calls a server.
func remoteCommand(command *cobra.Command, run func(ctx context.Context, c *client.Client, args []string) error) *cobra.Command {
	var connection connectionFlags
	connection.register(command.Flags())
	if command.Args == nil {
		command.Args = cobra.NoArgs
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		c, err := connection.connect()
		if err != nil {
			return err
		}
		defer c.Close()
		return run(command.Context(), c, args)
	}
	return command
}

// eachCommand makes a command that does one thing to each of its arguments.
func eachCommand(use, short, example string, do func(ctx context.Context, c *client.Client, arg string) error) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Example: "  " + example, Args: cobra.MinimumNArgs(1)}
	return remoteCommand(command, func(ctx context.Context, c *client.Client, args []string) error {
		for _, arg := range args {
			if err := do(ctx, c, arg); err != nil {
				return err
			}
		}
		return nil
	})
}

// listCommand makes a command that prints a list, as a table or as JSON. page
// fetches one page, and rows turns all of them, merged, into lines of cells.
func listCommand[Page proto.Message](command *cobra.Command,
	page func(ctx context.Context, c *client.Client, token string) (Page, error), rows func(Page) [][]any,
) *cobra.Command {
	asJSON := command.Flags().Bool("json", false, "print JSON instead of a table")
	return remoteCommand(command, func(ctx context.Context, c *client.Client, _ []string) error {
		all, err := page(ctx, c, "")
		if err != nil {
			return err
		}
		message := all.ProtoReflect()
		for token := message.Descriptor().Fields().ByName("next_page_token"); token != nil && message.Has(token); {
			more, err := page(ctx, c, message.Get(token).String())
			if err != nil {
				return err
			}
			message.Clear(token)
			proto.Merge(all, more)
		}
		if *asJSON {
			return writeJSON(os.Stdout, all)
		}
		return printRows(rows(all))
	})
}

// listing returns a command named list, which its parent also runs when given no other.
func listing(command *cobra.Command, list func(*cobra.Command) *cobra.Command, others ...*cobra.Command) *cobra.Command {
	child := &cobra.Command{Use: "list", Short: "List the " + command.Name(), Example: "  concord " + command.Name() + " list --json"}
	command.AddCommand(append([]*cobra.Command{list(child)}, others...)...)
	return list(command)
}

func printRows(rows [][]any) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		var cells []string
		for _, cell := range row {
			if stamp, ok := cell.(*timestamppb.Timestamp); ok {
				cell = stamp.AsTime().Local().Format(time.DateTime)
			}
			cells = append(cells, printable(strings.Join(strings.Fields(fmt.Sprint(cell)), " ")))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

func byteSize(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
