package main

import (
	"github.com/spf13/cobra"

	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func predictCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "predict MODEL DATA...",
		Short: "Label new items with the model of an earlier cluster job",
		Long: `Prepares the items as the model's own were prepared, matching columns by name, and
prints id,cluster,confidence,novelty for each. An item with a novelty above 1 is an outlier.
MODEL is a file or, on a server, the id of the job that made it.`,
		Example: `  concord cluster examples/plants.csv -k 3 --out result
  concord predict result/model.pb examples/plants.csv`,
		Args: cobra.MinimumNArgs(1),
	}
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Predict{Predict: &concordv1.PredictOptions{}}}
	return newJobCommand(command, spec, func(j *jobCommand) {
		j.before = func(args []string) error {
			j.model, j.data.paths = args[0], args[1:]
			return nil
		}
	})
}
