package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/concord/concord/client"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func usageCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "usage",
		Short: "List what each owner stores and computes on a server",
		Long: `Lists each owner's datasets, jobs, models and streams, the space that they take, and
the owner's tasks. Processor time counts from when the present leader took over.`,
		Example: "  concord usage --json",
	}
	page := func(ctx context.Context, c *client.Client, token string) (*concordv1.ListUsageResponse, error) {
		return c.Admin.ListUsage(ctx, &concordv1.ListUsageRequest{PageToken: token})
	}
	return listCommand(command, page, func(all *concordv1.ListUsageResponse) [][]any {
		rows := [][]any{{"OWNER", "DATASETS", "JOBS", "UNFINISHED", "MODELS", "STORED", "STREAMS", "IN STREAMS", "TASKS", "QUEUED", "PROCESSOR"}}
		for _, u := range all.GetOwners() {
			rows = append(rows, []any{
				u.GetOwner(), u.GetDatasets(), u.GetJobs(), u.GetRunningJobs(), u.GetModels(), byteSize(u.GetStoredBytes()),
				u.GetStreams(), byteSize(u.GetStreamBytes()), u.GetRunningTasks(), u.GetQueuedTasks(), fmt.Sprintf("%.1f s", u.GetProcessorSeconds()),
			})
		}
		return rows
	})
}
