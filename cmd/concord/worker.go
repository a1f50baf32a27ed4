package main

import (
	"github.com/spf13/cobra"

	"github.com/concord/concord/client"
	"github.com/concord/concord/worker"
)

func workerCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "worker",
		Short: "Work on a cluster's jobs",
		Long: `Dials the coordinators and runs their tasks. It needs no open port and no credentials for
the store. On SIGTERM or Ctrl-C it finishes the tasks that it holds; a second ends it at once.`,
		Example: `  concord worker --server localhost:7400 --token-file concord-data/admin.token
  concord worker --server node1:7400,node2:7400,node3:7400 --certs certs/worker`,
		Args: cobra.NoArgs,
	}
	var (
		config     worker.Config
		connection connectionFlags
		daemon     daemonFlags
	)
	flags := command.Flags()
	flags.SortFlags = false
	connection.register(flags)
	flags.StringVar(&config.Name, "name", "", "its `NAME` in lists and logs (default: the host's name and the process's id)")
	daemon.register(flags)

	command.RunE = func(command *cobra.Command, _ []string) error {
		options, err := connection.options()
		if err != nil {
			return err
		}
		options.NoProxy = true // a worker is inside the cluster
		if config.Servers, err = client.Dial(options); err != nil {
			return err
		}
		if config.Logger, err = daemon.start(); err != nil {
			return err
		}
		config.Memory = daemon.memory
		return worker.Run(command.Context(), config)
	}
	return command
}
