package main

import (
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/toolbox"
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
		Example: `  concord combine examples/clusterings.csv -k 3 | concord score - examples/clusterings.csv --truth-column leaf
  concord score examples/clusterings.csv --column ward --data examples/plants.csv`,
		Args: cobra.MaximumNArgs(2),
	}
	options := &concordv1.ScoreOptions{}
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Score{Score: options}}
	return newJobCommand(command, spec, func(j *jobCommand) {
		j.holdsData = true
		flags := j.Flags()
		data := flags.StringArray("data", nil, "a `FILE` of the observations or distances that were clustered (may be repeated)")
		flags.StringVar(&options.Column, "column", "", "the `COLUMN` of LABELS to score (default: the only one, or one named like cluster)")
		flags.StringVar(&options.TruthColumn, "truth-column", "", "the same `COLUMN` for TRUTH; with no TRUTH, it is one of LABELS")
		metricFlags(flags, &options.Metric, &options.P)
		flags.Var(count{&options.Sample}, "sample", "the most items in the silhouette (default: 100000)")
		j.seedFlag()
		j.before = func(args []string) error {
			scoreInputs(j, args, *data)
			return nil
		}
	})
}

// scoreInputs gives each file its role.
func scoreInputs(j *jobCommand, args, data []string) {
	options, reading := j.spec.GetScore(), &readingFlags{}
	if len(data) > 0 {
		j.others[toolbox.Features] = input{paths: data, reading: &j.reading}
	} else {
		reading.Options = j.reading.Options
	}
	reading.Labels, reading.KeepNumbers = true, true
	labels, truth := args[:min(len(args), 1)], args[min(len(args), 1):]
	if j.spec.GetDataset() != "" {
		labels, truth = nil, args
	}
	j.data = input{paths: labels, reading: reading}

	// Labels that stand in the data's own file are no feature of it.
	leaveOut := func(paths []string, column string) {
		p := j.spec.GetPreparation()
		inData := slices.ContainsFunc(data, func(path string) bool { return len(paths) > 0 && filepath.Clean(path) == filepath.Clean(paths[0]) })
		if inData && column != "" && len(p.GetColumns()) == 0 && !j.reading.Transpose {
			p.Drop = append(p.Drop, column)
		}
	}
	leaveOut(labels, options.GetColumn())
	if len(truth) > 0 {
		leaveOut(truth, options.GetTruthColumn())
		j.others[toolbox.Truth] = input{paths: truth, reading: reading, narrow: oneClustering("truth-column", &options.TruthColumn)}
	} else if options.GetTruthColumn() != "" {
		leaveOut(labels, options.GetTruthColumn())
		return
	}
	if len(labels) > 0 {
		j.data.narrow = oneClustering("column", &options.Column)
	}
}

// oneClustering takes over an option that names a column of labels, so that only that column is sent.
func oneClustering(option string, value *string) func(*dataset.Schema) (int, error) {
	reference := *value
	*value = ""
	return func(schema *dataset.Schema) (int, error) { return prepare.LabelColumn(schema, option, reference) }
}

// validateFlag adds --validate, for a job that can score its own result.
func validateFlag(flags *pflag.FlagSet, validate *bool) {
	flags.BoolVar(validate, "validate", false, "add the silhouette, Calinski-Harabasz, Davies-Bouldin and the squared error to the summary")
}
