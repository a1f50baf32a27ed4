package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/concord/concord/client"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func tokensCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "tokens",
		Short:   "Create, list and delete a server's tokens",
		Example: "  concord tokens create lab > lab.token",
	}
	revoke := func(ctx context.Context, c *client.Client, id string) error {
		_, err := c.Admin.DeleteToken(ctx, &concordv1.DeleteTokenRequest{Token: id})
		return err
	}
	return listing(command, listTokens, createTokenCommand(),
		eachCommand("delete ID...", "Revoke tokens, by the ids in their list", "concord tokens delete $id", revoke),
	)
}

func listTokens(command *cobra.Command) *cobra.Command {
	page := func(ctx context.Context, c *client.Client, token string) (*concordv1.ListTokensResponse, error) {
		return c.Admin.ListTokens(ctx, &concordv1.ListTokensRequest{PageToken: token})
	}
	return listCommand(command, page, func(all *concordv1.ListTokensResponse) [][]any {
		rows := [][]any{{"ID", "ROLE", "CREATED", "NAME"}}
		for _, token := range all.GetTokens() {
			rows = append(rows, []any{token.GetId(), token.GetRole(), token.GetCreateTime(), token.GetName()})
		}
		return rows
	})
}

func createTokenCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "create NAME",
		Short:   "Make a token and print its secret, which is shown only once",
		Example: "  concord tokens create pool --role worker",
		Args:    cobra.ExactArgs(1),
	}
	role := command.Flags().String("role", "client", "the holder's `ROLE`: client, worker or admin")
	return remoteCommand(command, func(ctx context.Context, c *client.Client, args []string) error {
		created, err := c.Admin.CreateToken(ctx, &concordv1.CreateTokenRequest{Name: args[0], Role: *role})
		if err != nil {
			return err
		}
		_, err = fmt.Println(created.GetSecret())
		return err
	})
}
