package main

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/job/toolbox"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const optimalOrderUsage = "swap branches so that neighbouring leaves are nearest"

func treeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "tree",
		Short: "Cut, describe, export or draw a tree",
		Long: `TREE is what 'concord linkage' prints, or SciPy's linkage matrix. With --data, the
file that the tree was made from, leaves have their items' ids. The reading options
apply to that file if it is given, and else to TREE.`,
		Example: "  concord linkage examples/plants.csv --method ward | concord tree cut - -k 3",
	}
	return parent(command,
		treeOperation("cut TREE", "Cut a tree into clusters", "-k 3", func(j *jobCommand, o *concordv1.TreeOptions) { o.Cut = cutFlags(j) }),
		treeOperation("inconsistent TREE", "Compare each merge with those under it", "--depth 3", func(j *jobCommand, o *concordv1.TreeOptions) {
			j.Flags().Var(count{&o.Depth}, "depth", depthUsage)
		}),
		treeOperation("cophenet TREE", "Print the heights at which items join; with --data, also their correlation with its distances",
			"--data examples/plants.csv --json", cophenetFlags),
		treeOperation("order TREE", "List the leaves, counted from 0, from left to right; with --data, beside their ids", "--data examples/plants.csv --optimal-order", orderFlags),
		treeOperation("leaders TREE [LABELS]", "Find the node of each cluster, in a cut or in a file of labels", "-k 3", leadersFlags),
		treeOperation("newick TREE", "Export a tree in Newick's format", "--data examples/plants.csv", orderFlags),
		treeOperation("draw TREE", "Draw a dendrogram, coloured by a cut if one is given", "--data examples/plants.csv -k 3 -o tree.png", drawFlags),
	)
}

func treeOperation(use, short, example string, own func(*jobCommand, *concordv1.TreeOptions)) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.MaximumNArgs(strings.Count(use, " "))}
	command.Example = "  concord linkage examples/plants.csv --method ward | concord tree " + command.Name() + " - " + example
	options := &concordv1.TreeOptions{Operation: command.Name()}
	return newJobCommand(command, &concordv1.JobSpec{Kind: &concordv1.JobSpec_Tree{Tree: options}}, func(j *jobCommand) {
		j.holdsData = true
		own(j, options)
		j.Flags().Func("data", "a `FILE` of the observations or distances that the tree was made from (may be repeated)", func(path string) error {
			j.others[toolbox.Features] = input{paths: append(j.others[toolbox.Features].paths, path), reading: &j.reading}
			return nil
		})
		more := j.before
		j.before = func(args []string) error {
			if _, given := j.others[toolbox.Features]; given {
				j.data.reading = nil
			}
			if more == nil {
				return nil
			}
			return more(args)
		}
	})
}

const depthUsage = "the levels of merges that inconsistency compares (default: 2)"

// cutFlags adds the flags that say where to cut a tree.
func cutFlags(j *jobCommand) *concordv1.TreeCut {
	cut, flags := &concordv1.TreeCut{}, j.Flags()
	flags.VarP(count{&cut.K}, "k", "k", "cut into exactly `N` clusters")
	choiceFlag(flags, &cut.Criterion, "criterion", "cut by a `CRITERION` of SciPy's fcluster", "distance", "maxclust", "inconsistent", "monocrit", "maxclust_monocrit")
	flags.VarP(optionalNumber{&cut.Threshold}, "threshold", "t", "the criterion's threshold `T`")
	flags.Var(count{&cut.Depth}, "depth", depthUsage)
	choiceFlag(flags, &cut.Statistic, "statistic", "the `VALUE` that the monocrit criteria use", "height", "mean", "deviation", "count", "coefficient")
	flags.Func("monocrit", "in place of --statistic, a `FILE` with a value for each merge", func(path string) error {
		j.others[toolbox.Monocrit] = input{paths: []string{path}, reading: &readingFlags{Options: table.Options{Vector: true}}}
		return nil
	})
	return cut
}

func cophenetFlags(j *jobCommand, o *concordv1.TreeOptions) {
	j.Flags().BoolVar(&o.Square, "square", false, "print the square matrix")
	metricFlags(j.Flags(), &o.Metric, &o.P)
}

func orderFlags(j *jobCommand, o *concordv1.TreeOptions) {
	j.Flags().BoolVar(&o.OptimalOrder, "optimal-order", false, optimalOrderUsage+", by the distances of --data")
	metricFlags(j.Flags(), &o.Metric, &o.P)
}

func leadersFlags(j *jobCommand, o *concordv1.TreeOptions) {
	o.Cut = cutFlags(j)
	j.Flags().StringVar(&o.Column, "column", "", "the `COLUMN` of LABELS (default: the only one, or one named like cluster)")
	j.before = func(args []string) error {
		if last := len(args) - 1; last == 1 || last == 0 && j.spec.GetDataset() != "" {
			j.data.paths = args[:last]
			j.others[toolbox.Labels] = input{paths: args[last:], reading: &readingFlags{Options: table.Options{Labels: true}}}
		}
		return nil
	}
}

func drawFlags(j *jobCommand, o *concordv1.TreeOptions) {
	choiceFlag(j.Flags(), &o.Image, "image", "the `FORMAT` (default: as -o ends, and else svg)", "svg", "png", "pdf")
	j.Flags().Var(count{&o.Branches}, "branches", "show at most `N` branches, each with its number of items (default: 100)")
	o.Cut = cutFlags(j)
	orderFlags(j, o)
	j.before = func([]string) error {
		if o.GetImage() == "" {
			o.Image = strings.ToLower(strings.TrimPrefix(filepath.Ext(j.delivery.file), "."))
		}
		return nil
	}
}
