package main

import (
	"github.com/spf13/cobra"

	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/method/consensus"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func combineCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "combine LABELS...",
		Short: "Combine clusterings made elsewhere into one",
		Long: `Finds the consensus of several clusterings of the same items. Each row is an item and
each column a clustering. Labels are any names; an empty cell or ? is a gap. Several
files are joined side by side, by id if all have ids. Prints id,cluster,confidence
for each item, in input order.`,
		Example: `  concord combine examples/clusterings.csv -k 3
  concord combine examples/clusterings.csv -k 3 --method mcla --json`,
	}
	options := &concordv1.CombineOptions{}
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Combine{Combine: options}}
	newJobCommand(command, spec, func(j *jobCommand) {
		flags := j.Flags()
		flags.VarP(count{&options.K}, "k", "k", "the number of clusters (default: the median of the clusterings' own)")
		choiceFlag(flags, &options.Method, "method", "the `METHOD` (default: auto, which takes the highest average NMI)", append([]string{choose.Auto}, consensus.MethodNames()...)...)
		flags.Var(optionalNumber{&options.Balance}, "balance", "with cspa, hgpa and mcla, a part may be 1 + F times the mean size (default: 0.05)")
		flags.Var(count{&options.MinSize}, "min-size", "smaller branches of a tree are no clusters, and join one by vote (default: chosen)")
		flags.Var(count{&options.Sample}, "sample", "the most distinct rows to fit on (default: 20000)")
		j.delivery.outputFlag(flags, "matrix", &options.Matrix, "write the consensus of every pair to this `FILE` (CSV, .parquet or .npy)")
		j.delivery.report.register(flags)
		j.seedFlag()
		j.reading.Labels, j.reading.KeepNumbers, j.reading.coded = true, true, true
	})
	hidePreparation(command) // it means nothing for labels, but for the choice of columns
	for name, hidden := range map[string]bool{"columns": false, "drop": false, "text": true, "annotations": true} {
		command.Flag(name).Hidden = hidden
	}
	return command
}
