package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/concord/concord/internal/job/cluster"
	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/method/consensus"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func clusterCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "cluster DATA...",
		Short: "Find clusters by the consensus of many K-means runs",
		Long: `Runs K-means many times on resampled data, counts how often items land together,
and builds the clusters from those counts. Prints id,cluster,confidence for each
item, in input order. Rows are items; several files make one table; - is standard input.`,
		Example: `  concord cluster examples/plants.csv -k 3
  concord cluster examples/plants.csv -k 3 --runs 200 --out result`,
	}
	options := &concordv1.ClusterOptions{}
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Cluster{Cluster: options}}
	return newJobCommand(command, spec, func(j *jobCommand) {
		flags := j.Flags()
		flags.VarP(count{&options.K}, "k", "k", "the number of clusters (default: chosen)")
		flags.Var(count{&options.Runs}, "runs", "the number of runs, or auto (default)")
		flags.Var(span{&options.BaseK}, "base-k", "each run draws its number of clusters from this range (default: chosen)")
		flags.Var(count{&options.Iters}, "iters", "the most Lloyd steps of a run (default: 10)")
		choiceFlag(flags, &options.Method, "method", "the consensus `METHOD` (default: auto)", slices.Concat(choose.Methods(), consensus.MethodNames())...)
		choiceFlag(flags, &options.Noise, "noise", "the `RULE` for background items, which are scattered between the clusters (default: leave, or assign with -k)", cluster.NoiseLeave, cluster.NoiseAssign)
		flags.StringVar(&j.model, "previous", "", "keep the cluster numbers of this earlier `MODEL`, and its clusters unless the data has changed")
		baseFlags(flags, &options.Metric, &options.P, &options.Linkage)
		flags.Var(count{&options.MinSize}, "min-size", "smaller branches are no clusters, and join one by vote (default: chosen)")
		flags.Var(count{&options.Sample}, "sample", "the most distinct items to fit on (default: chosen)")
		flags.BoolVar(&options.Exact, "exact", false, "insist on the exact tree of every item")
		j.delivery.outputFlag(flags, "matrix", &options.Matrix, "write the co-association of every pair to this `FILE` (CSV, .parquet or .npy)")
		flags.Var(optionalCount{&options.Nulls}, "nulls", "test against `N` references that have no clusters; 0 turns the test off (default: 16)")
		options.Resampling = resamplingFlags(flags)
		validateFlag(flags, &options.Validate)
		j.withFlag()
		j.delivery.report.register(flags)
		j.seedFlag()
		j.before = func([]string) error {
			options.Levels = j.delivery.directory != "" || j.detach
			options.Markers = options.GetLevels()
			return nil
		}
	})
}
