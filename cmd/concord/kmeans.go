package main

import (
	"github.com/spf13/cobra"

	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/num/kmeans"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func kmeansCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "kmeans DATA...",
		Short: "Make one partition, by K-means or PAM",
		Long: `Finds the k centroids with the least squared error that it can, and prints id,cluster
for each item. With --update pam the centres are items, under any metric. The data
is not scaled, filled or projected unless you ask.`,
		Example: `  concord kmeans examples/plants.csv -k 3 --json
  concord kmeans examples/plants.csv -k 3 --update pam --metric cityblock`,
	}
	o := &concordv1.KmeansOptions{}
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Kmeans{Kmeans: o}}
	return newJobCommand(command, spec, func(j *jobCommand) {
		flags := j.Flags()
		flags.VarP(count{&o.K}, "k", "k", "the number of clusters")
		choiceFlag(flags, &o.Init, "init", "the `START` (default: merge)", kmeans.Inits()...)
		flags.Float64Var(&o.Spacing, "spacing", 0, "the least `DISTANCE` between the centroids of --init spaced (default: chosen)")
		flags.Func("start", "start from the labels in this `FILE`", func(path string) error {
			j.others["start"] = input{paths: []string{path}, reading: &readingFlags{Options: table.Options{Labels: true}}}
			return nil
		})
		flags.StringVar(&o.StartColumn, "start-column", "", "the `COLUMN` of that file, if it has several")
		flags.Func("start-centroids", "start from the centroids in this `FILE`, one a row", func(path string) error {
			j.others["centroids"] = input{paths: []string{path}, reading: &readingFlags{}}
			return nil
		})
		choiceFlag(flags, &o.Update, "update", "`HOW` centres move (default: batch)", "batch", "macqueen", "pam")
		metricFlags(flags, &o.Metric, &o.P)
		flags.Var(count{&o.Restarts}, "restarts", "keep the best of so many random starts (default: up to 10, fewer for large data)")
		flags.Var(count{&o.Iters}, "iters", "the most steps from one start (default: 300)")
		flags.Var(optionalNumber{&o.Tolerance}, "tolerance", "stop when a step lowers the squared error by less than this share (default: 0, and 0.0001 above 10,000 items)")
		flags.Float64Var(&o.TargetSse, "target-sse", 0, "stop when the squared error is at most `F`")
		flags.Float64Var(&o.SplitAbove, "split-above", 0, "split a cluster whose standard deviation in some feature is above `F`")
		flags.Float64Var(&o.MergeBelow, "merge-below", 0, "merge clusters whose centroids are nearer than this `DISTANCE`")
		flags.Float64Var(&o.MinSize, "min-size", 0, "dissolve a cluster of fewer than `N` items")
		flags.Float64Var(&o.OutlierDistance, "outlier-distance", 0, "give no cluster to items farther than this `DISTANCE` from every centroid")
		j.delivery.outputFlag(flags, "centroids", nil, "write the centroids to this `FILE` (CSV, .parquet or .npy)")
		validateFlag(flags, &o.Validate)
		j.seedFlag()
	})
}
