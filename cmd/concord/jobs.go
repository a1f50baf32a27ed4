package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/concord/concord/client"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func jobsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "jobs",
		Short: "List, follow, fetch, cancel and delete a server's jobs",
		Example: `  job=$(concord cluster examples/plants.csv -k 3 --detach)
  concord jobs result $job`,
	}
	cancel := func(ctx context.Context, c *client.Client, id string) error {
		_, err := c.Jobs.CancelJob(ctx, &concordv1.CancelJobRequest{Job: id})
		return err
	}
	remove := func(ctx context.Context, c *client.Client, id string) error { return c.DeleteJob(ctx, id) }
	return listing(command, listJobs, watchCommand(), resultCommand(),
		eachCommand("cancel JOB...", "Stop jobs", "concord jobs cancel $job", cancel),
		eachCommand("delete JOB...", "Stop jobs and free their results", "concord jobs delete $job", remove),
	)
}

func listJobs(command *cobra.Command) *cobra.Command {
	page := func(ctx context.Context, c *client.Client, token string) (*concordv1.ListJobsResponse, error) {
		return c.Jobs.ListJobs(ctx, &concordv1.ListJobsRequest{PageToken: token})
	}
	return listCommand(command, page, func(all *concordv1.ListJobsResponse) [][]any {
		rows := [][]any{{"ID", "KIND", "STATE", "OWNER", "CREATED", "NAME"}}
		for _, job := range all.GetJobs() {
			rows = append(rows, []any{job.GetId(), job.GetKind(), stateOf(job), job.GetOwner(), job.GetCreateTime(), job.GetDisplayName()})
		}
		return rows
	})
}

func stateOf(job *concordv1.Job) string {
	switch progress := job.GetProgress(); {
	case job.GetState() != concordv1.JobState_JOB_STATE_RUNNING:
		return strings.ToLower(strings.TrimPrefix(job.GetState().String(), "JOB_STATE_"))
	case progress.GetWaiting() != "":
		return "waiting (" + progress.GetWaiting() + ")"
	default:
		return fmt.Sprintf("running (%s %d/%d)", progress.GetStage(), progress.GetTasksDone(), progress.GetTasks())
	}
}

func watchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "watch JOB",
		Short:   "Follow a job until it ends; Ctrl-C leaves it running",
		Example: "  concord jobs watch $job",
		Args:    cobra.ExactArgs(1),
	}
	return remoteCommand(command, func(ctx context.Context, c *client.Client, args []string) error {
		job, err := follow(ctx, c, args[0])
		if err == nil {
			describe(os.Stderr, job.GetSummary())
		}
		return err
	})
}

func resultCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "result JOB",
		Short:   "Wait for a job and print its result",
		Example: "  concord jobs result $job --out result",
		Args:    cobra.ExactArgs(1),
	}
	var d delivery
	d.register(command.Flags())
	d.report.register(command.Flags())
	d.outputFlag(command.Flags(), "matrix", nil, "write the job's matrix, if it made one, to this `FILE` (CSV, .parquet or .npy)")
	return remoteCommand(command, func(ctx context.Context, c *client.Client, args []string) error {
		if err := d.check(credentialFiles(command.Flags())); err != nil {
			return err
		}
		job, err := follow(ctx, c, args[0])
		if err != nil {
			return err
		}
		return d.deliver(ctx, c, job)
	})
}

func follow(ctx context.Context, c *client.Client, id string) (*concordv1.Job, error) {
	bar := newProgressBar()
	defer bar.clear()
	return c.Wait(ctx, id, bar.job)
}
