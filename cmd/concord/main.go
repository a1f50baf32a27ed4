// Command concord finds clusters that can be trusted. It is always a client: of
// a server, or of a coordinator and a worker that it starts in its own process.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/concord/concord/internal/core/fault"
)

func computingCommands() []*cobra.Command {
	return []*cobra.Command{
		clusterCommand(),
		predictCommand(),
		streamCommand(),
		pdistCommand(),
		linkageCommand(),
		treeCommand(),
		stabilityCommand(),
		kmeansCommand(),
		combineCommand(),
		scoreCommand(),
		inspectCommand(),
	}
}

func operatingCommands() []*cobra.Command {
	return []*cobra.Command{
		serveCommand(), workerCommand(), jobsCommand(), datasetsCommand(), modelsCommand(), streamsCommand(), membersCommand(),
		tokensCommand(), usageCommand(), certsCommand(), backupCommand(), restoreCommand(),
	}
}

func main() { os.Exit(run()) }

// run returns the exit status: 0, 2 for bad input or options, and 1 otherwise.
func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	// A terminal that closes sends SIGHUP twice, so that one is caught to the end.
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
	}

	root := rootCommand()
	for _, command := range withDescendants(root) {
		explainArguments(command)
		if slices.Contains(os.Args, cobra.ShellCompRequestCmd) {
			completeChoices(command)
		}
	}
	parsed := false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		err := errors.Join(command.ValidateRequiredFlags(), command.ValidateFlagGroups())
		parsed = err == nil
		return err
	}
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case !parsed:
		fmt.Fprintf(os.Stderr, "concord: %v\nSee '%s --help'.\n", err, command.CommandPath())
		return 2
	case errors.Is(err, syscall.EPIPE):
		return 1
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "concord: interrupted")
		return 1
	}
	fmt.Fprintln(os.Stderr, "concord:", printable(err.Error()))
	if fault.IsInput(err) || status.Code(err) == codes.NotFound || status.Code(err) == codes.AlreadyExists {
		return 2
	}
	return 1
}

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "concord",
		Short: "Find clusters that can be trusted",
		Long: `Concord finds clusters that can be trusted. It runs K-means many times on
resampled data, counts how often items land together, and builds the final
clusters from those counts.`,
		Example:       "  concord cluster examples/plants.csv -k 3",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addGroup(root, "Computing:", computingCommands())
	addGroup(root, "Running a server:", operatingCommands())
	root.AddCommand(versionCommand())
	addHelpAndCompletion(root)
	return root
}

func withDescendants(command *cobra.Command) []*cobra.Command {
	commands := []*cobra.Command{command}
	for _, child := range command.Commands() {
		commands = append(commands, withDescendants(child)...)
	}
	return commands
}

// explainArguments has a command answer a wrong number of arguments with its usage.
func explainArguments(command *cobra.Command) {
	if check := command.Args; check != nil && !command.HasSubCommands() {
		command.Args = func(command *cobra.Command, args []string) error {
			if check(command, args) != nil {
				return fmt.Errorf("wrong number of arguments (%d): the usage is '%s'", len(args), command.UseLine())
			}
			return nil
		}
	}
}

func addGroup(root *cobra.Command, title string, commands []*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// parent returns a command that only holds others, and refuses a name that is none of theirs.
func parent(command *cobra.Command, children ...*cobra.Command) *cobra.Command {
	command.Args = cobra.NoArgs
	command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
	command.AddCommand(children...)
	return command
}
