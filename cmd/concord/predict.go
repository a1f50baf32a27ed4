package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/concord/concord/internal/core/fault"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func predictCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "predict MODEL DATA...",
		Short: "Label new items with the model of an earlier cluster job",
		Long: `Prepares the items as the model's own were prepared, matching columns by name, and
prints id,cluster,confidence,novelty for each. An item with a novelty above 1 is an outlier.
MODEL is a model.pb, the directory of a result or, on a server, the id of the job that made it.`,
		Example: `  concord cluster examples/plants.csv -k 3 --out result
  concord predict result/model.pb examples/plants.csv`,
		Args: cobra.MinimumNArgs(1),
	}
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Predict{Predict: &concordv1.PredictOptions{}}}
	newJobCommand(command, spec, func(j *jobCommand) {
		j.before = func(args []string) error {
			j.model, j.data.paths = args[0], args[1:]
			if len(args) == 2 && filepath.Ext(args[1]) == ".pb" && filepath.Ext(j.model) != ".pb" {
				return fault.Invalidf("the model comes first: concord predict %s %s", args[1], args[0])
			}
			return nil
		}
	})
	hidePreparation(command) // the model brings its own
	return command
}
