package main

import (
	"github.com/spf13/cobra"

	"github.com/concord/concord/internal/job/toolbox"
	"github.com/concord/concord/internal/num/hierarchy"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func linkageCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "linkage DATA",
		Short: "Build a tree of nested clusters",
		Long: `Prints SciPy's linkage matrix as left,right,height,size: with n items, counted
from 0, each row joins two nodes and makes the next of n, n+1, … Given -k, or
--criterion and -t, it cuts the tree and prints labels instead.`,
		Example: `  concord linkage examples/plants.csv --method average -o tree.csv
  concord linkage examples/plants.csv --method ward -k 3`,
	}
	options := &concordv1.LinkageOptions{}
	return newJobCommand(command, &concordv1.JobSpec{Kind: &concordv1.JobSpec_Linkage{Linkage: options}}, func(j *jobCommand) {
		j.holdsData = true
		flags := j.Flags()
		choiceFlag(flags, &options.Method, "method", "the `METHOD` (default: single)", append(hierarchy.MethodNames(), toolbox.Divisive)...)
		flags.Float64SliceVar(&options.Coefficients, "coefficients", nil, "your own Lance-Williams coefficients, `AI,AJ,BETA,GAMMA`, in place of a method")
		flags.Lookup("coefficients").DefValue = "" // not "[]"
		metricFlags(flags, &options.Metric, &options.P)
		flags.BoolVar(&options.OptimalOrder, "optimal-order", false, optimalOrderUsage)
		options.Cut = cutFlags(j)
	})
}
