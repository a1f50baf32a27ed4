package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/concord/concord/internal/job"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func scoreCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "score LABELS [TRUTH]",
		Short: "Measure a clustering against true labels or its data",
		Long: `Against TRUTH, prints ARI, NMI, AMI and matched accuracy. Against --data, prints the
silhouette, the Calinski-Harabasz and Davies-Bouldin indices and the squared error.
Rows are paired by id where both files have ids, and else in order. The reading
options apply to --data if it is given, and else to the files of labels.`,
		Example: `  concord combine examples/clusterings.csv -k 3 | concord score - examples/plant_species.csv
  concord score examples/plant_species.csv --data examples/plants.csv`,
		Args: cobra.MaximumNArgs(2),
	}
	options := &concordv1.ScoreOptions{}
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Score{Score: options}}
	return newJobCommand(command, spec, func(j *jobCommand) {
		flags := j.Flags()
		data := flags.StringArray("data", nil, "a `FILE` of the observations or distances that were clustered (may be repeated)")
		flags.StringVar(&options.Column, "column", "", "the `COLUMN` of LABELS to score (default: the only one, or one named like cluster)")
		flags.StringVar(&options.TruthColumn, "truth-column", "", "the same `COLUMN` for TRUTH; with no TRUTH, it is one of LABELS")
		metricFlags(flags, &options.Metric, &options.P)
		flags.Var(count{&options.Sample}, "sample", "the most items in the silhouette (default: 100000)")
		j.seedFlag()
		j.before = func(args []string) error {
			labels := &readingFlags{}
			if len(*data) > 0 {
				j.others[job.Features] = input{paths: *data, reading: &j.reading}
			} else {
				labels.Options = j.reading.Options
			}
			labels.Labels, labels.KeepNumbers = true, true
			files := min(len(args), 1)
			if spec.GetDataset() != "" {
				files = 0
			}
			if j.data = (input{paths: args[:files], reading: labels}); len(args) > files {
				j.others[job.Truth] = input{paths: args[files:], reading: labels}
			}
			return nil
		}
	})
}

// validateFlag adds --validate, for a job that can score its own result.
func validateFlag(flags *pflag.FlagSet, validate *bool) {
	flags.BoolVar(validate, "validate", false, "add the silhouette, Calinski-Harabasz, Davies-Bouldin and the squared error to the summary")
}
