package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/node/wire"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func modelsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "models",
		Short: "Upload, list, describe and delete a server's models",
		Example: `  model=$(concord models upload result/model.pb)
  concord predict $model examples/plants.csv`,
	}
	remove := func(ctx context.Context, c *client.Client, id string) error { return c.DeleteModel(ctx, id) }
	return listing(command, listModels,
		eachCommand("upload FILE...", "Store model files, and print their ids", "concord models upload result/model.pb", uploadModel),
		eachCommand("get MODEL...", "Describe uploaded models, or those of jobs or streams, as JSON", "concord models get $model", getModel),
		eachCommand("delete MODEL...", "Free uploaded models; jobs that use them still finish", "concord models delete $model", remove),
	)
}

func listModels(command *cobra.Command) *cobra.Command {
	page := func(ctx context.Context, c *client.Client, token string) (*concordv1.ListModelsResponse, error) {
		return c.Models.ListModels(ctx, &concordv1.ListModelsRequest{PageToken: token})
	}
	return listCommand(command, page, func(all *concordv1.ListModelsResponse) [][]any {
		rows := [][]any{{"ID", "SIZE", "OWNER", "CREATED", "NAME"}}
		for _, m := range all.GetModels() {
			rows = append(rows, []any{m.GetId(), byteSize(m.GetSizeBytes()), m.GetOwner(), m.GetCreateTime(), m.GetDisplayName()})
		}
		return rows
	})
}

func uploadModel(ctx context.Context, c *client.Client, path string) error {
	file, err := os.ReadFile(modelPath(path))
	if err != nil {
		return fault.Invalidf("the model: %w", err)
	}
	if _, err := wire.DecodeModel(file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	model, err := c.UploadModel(ctx, path, file)
	if err == nil {
		_, err = fmt.Println(model.GetId())
	}
	return err
}

func getModel(ctx context.Context, c *client.Client, name string) error {
	model, err := c.Models.GetModel(ctx, &concordv1.GetModelRequest{Model: name})
	if err != nil {
		return err
	}
	return writeJSON(os.Stdout, model)
}
