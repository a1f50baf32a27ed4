package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/job/stability"
	"github.com/concord/concord/internal/num/hierarchy"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func stabilityCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "stability DATA...",
		Short: "Choose k by how stable its clusters are (Monti's consensus clustering)",
		Long: `Clusters many subsamples for each k of a range, and compares how plainly pairs of
items stay together or apart with the same for data that has no clusters. Prints
id,cluster,confidence for the chosen k, which is 1 if nothing is significant.
--json has PAC, CDF area and p-value by k; --out adds each k's labels and matrix,
and a model for 'concord predict'.`,
		Example: `  concord stability examples/plants.csv -k 2:6
  concord stability examples/plants.csv -k 2:6 --base hclust --linkage ward --out result`,
	}
	o := &concordv1.StabilityOptions{}
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Stability{Stability: o}}
	return newJobCommand(command, spec, func(j *jobCommand) {
		flags := j.Flags()
		flags.VarP(span{&o.K}, "k", "k", "the numbers of clusters to try (default: 2:10, or as many as the data allows)")
		flags.Var(count{&o.Runs}, "runs", "the number of draws; each is clustered for every k (default: 100)")
		flags.Var(optionalCount{&o.Nulls}, "nulls", "compare with `N` references that have no clusters, at least 5; 0 turns the test off (default: 25)")
		o.Resampling = resamplingFlags(flags)
		baseFlags(flags, &o.Metric, &o.P, &o.Linkage)
		choiceFlag(flags, &o.FinalLinkage, "final-linkage", "the `METHOD` of the consensus tree (default: average)", hierarchy.MethodNames()...)
		odds := map[string]*string{
			stability.ItemOdds:    flags.String(stability.ItemOdds, "", "draw the items in proportion to the numbers in this `FILE`"),
			stability.FeatureOdds: flags.String(stability.FeatureOdds, "", "with --feature-fraction, draw the features in proportion to the numbers in this `FILE`"),
		}
		flags.BoolVar(&o.Npy, "npy", false, "with --out, write the matrices in NumPy's format even for 500 items or fewer")
		j.withFlag()
		j.delivery.report.register(flags)
		j.seedFlag()
		j.before = func([]string) error {
			o.Model = new(j.delivery.directory != "" || j.detach)
			o.Matrices = j.delivery.directory != ""
			o.Markers = j.delivery.directory != "" || j.detach
			for role, path := range odds {
				if *path != "" {
					j.others[role] = input{paths: []string{*path}, reading: &readingFlags{Options: table.Options{Vector: true}}}
				}
			}
			return nil
		}
	})
}

// baseFlags adds the flags that the algorithm of each run reads.
func baseFlags(flags *pflag.FlagSet, metric *string, p *float64, linkage *string) {
	metricFlags(flags, metric, p)
	flags.Lookup("metric").Usage += "; --base kmeans takes euclidean, cosine and correlation"
	choiceFlag(flags, linkage, "linkage", "the `METHOD` of --base hclust (default: average)", hierarchy.MethodNames()...)
}
