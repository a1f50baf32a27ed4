package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/concord/concord/client"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func membersCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "members",
		Short:   "List a cluster's coordinators and workers; add and remove coordinators",
		Example: "  concord members --json",
	}
	add := func(ctx context.Context, c *client.Client, address string) error {
		_, err := c.Admin.AddMember(ctx, &concordv1.AddMemberRequest{Address: address})
		return err
	}
	remove := func(ctx context.Context, c *client.Client, address string) error {
		_, err := c.Admin.RemoveMember(ctx, &concordv1.RemoveMemberRequest{Address: address})
		return err
	}
	return listing(command, listMembers,
		eachCommand("add HOST:PORT...", "Make running coordinators members", "concord members add node4:7400", add),
		eachCommand("remove HOST:PORT...", "Take coordinators out of the cluster", "concord members remove node1:7400", remove),
	)
}

func listMembers(command *cobra.Command) *cobra.Command {
	page := func(ctx context.Context, c *client.Client, _ string) (*concordv1.ListMembersResponse, error) {
		return c.Admin.ListMembers(ctx, &concordv1.ListMembersRequest{})
	}
	return listCommand(command, page, func(all *concordv1.ListMembersResponse) [][]any {
		rows := [][]any{{"COORDINATOR", "STATE"}}
		for _, member := range all.GetMembers() {
			state := "follower"
			if member.GetAddress() == all.GetLeader() {
				state = "leader"
			} else if !member.GetReachable() {
				state = "unreachable"
			} else if member.GetJoining() {
				state = "joining"
			}
			rows = append(rows, []any{member.GetAddress(), state})
		}
		rows = append(rows, nil, []any{"WORKER", "STATE", "SLOTS", "RUNNING", "MEMORY", "BUILD"})
		for _, worker := range all.GetWorkers() {
			state := "ready"
			if worker.GetDraining() {
				state = "draining"
			} else if worker.GetWaiting() {
				state = "waiting"
			}
			rows = append(rows, []any{worker.GetName(), state, worker.GetSlots(), worker.GetRunning(), byteSize(worker.GetMemoryBytes()), worker.GetBuild()})
		}
		return rows
	})
}
