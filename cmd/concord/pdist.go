package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/concord/concord/internal/num/distance"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func pdistCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "pdist DATA",
		Short: "Compute the distance between every two items",
		Long: `Prints the condensed matrix, one value a line and with no header: the distances of
items 1 and 2, 1 and 3, …, 2 and 3, … With --input distances or --input similarities,
it checks a matrix and converts it between the condensed and the square form.`,
		Example: `  concord pdist examples/plants.csv --metric cosine
  concord pdist examples/plants.csv --square -o distances.npy`,
	}
	options := &concordv1.PdistOptions{}
	return newJobCommand(command, &concordv1.JobSpec{Kind: &concordv1.JobSpec_Pdist{Pdist: options}}, func(j *jobCommand) {
		j.holdsData = true
		metricFlags(j.Flags(), &options.Metric, &options.P)
		j.Flags().BoolVar(&options.Square, "square", false, "print the square matrix, under the items' ids if they have any")
	})
}

// metricFlags adds --metric and -p.
func metricFlags(flags *pflag.FlagSet, metric *string, p *float64) {
	choiceFlag(flags, metric, "metric", "the `METRIC` (default: euclidean)", distance.Names()...)
	flags.VarP(positive{p}, "p", "p", "the exponent of the minkowski metric (default: 2)")
}

// positive is a flag for a number above 0, in an option where 0 means the default.
type positive struct{ value *float64 }

func (p positive) Set(text string) (err error) {
	if *p.value, err = strconv.ParseFloat(strings.TrimSpace(text), 64); err != nil || !(*p.value > 0) {
		return errors.New("it must be a number above 0")
	}
	return nil
}

func (p positive) String() string { return fmt.Sprint(*p.value) }
func (positive) Type() string     { return "P" }
