package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/concord/concord/client"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func datasetsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "datasets",
		Short: "Upload, list and delete a server's datasets",
		Example: `  dataset=$(concord datasets upload examples/plants.csv)
  concord cluster --dataset $dataset -k 3`,
	}
	remove := func(ctx context.Context, c *client.Client, id string) error { return c.DeleteDataset(ctx, id) }
	return listing(command, listDatasets, uploadCommand(),
		eachCommand("delete DATASET...", "Free datasets; jobs that use them still finish", "concord datasets delete $dataset", remove),
	)
}

func listDatasets(command *cobra.Command) *cobra.Command {
	page := func(ctx context.Context, c *client.Client, token string) (*concordv1.ListDatasetsResponse, error) {
		return c.Datasets.ListDatasets(ctx, &concordv1.ListDatasetsRequest{PageToken: token})
	}
	return listCommand(command, page, func(all *concordv1.ListDatasetsResponse) [][]any {
		rows := [][]any{{"ID", "STATE", "ROWS", "COLUMNS", "SIZE", "OWNER", "CREATED", "NAME"}}
		for _, d := range all.GetDatasets() {
			state := "uploading"
			if d.GetFinished() {
				state = "ready"
			}
			rows = append(rows, []any{d.GetId(), state, d.GetRows(), d.GetColumns(), byteSize(d.GetSizeBytes()), d.GetOwner(), d.GetCreateTime(), d.GetDisplayName()})
		}
		return rows
	})
}

func uploadCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "upload DATA...",
		Short:   "Store one table, from one or more files, and print its id",
		Example: "  concord datasets upload examples/plants.csv --name plants",
		Args:    cobra.MinimumNArgs(1),
	}
	name := command.Flags().String("name", "", "the `NAME` shown in lists (default: the files')")
	var reading readingFlags
	reading.registerSyntax(command.Flags())
	return remoteCommand(command, func(ctx context.Context, c *client.Client, paths []string) error {
		bar := newProgressBar()
		defer bar.clear()
		table, err := input{paths: paths, reading: &reading}.open(ctx, bar)
		if err != nil {
			return err
		}
		dataset, err := c.Upload(ctx, cmp.Or(*name, strings.Join(paths, " ")), table)
		if err != nil {
			return err
		}
		_, err = fmt.Println(dataset.GetId())
		return err
	})
}
