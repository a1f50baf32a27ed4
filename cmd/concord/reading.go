package main

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/node/store"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// readingFlags say how files become a table, which happens here, and how the
// table becomes features, which happens on the server.
type readingFlags struct {
	table.Options
	prepare concordv1.Preparation
	coded   bool // the cells are labels, and numbers are sent in place of their names
	spelled bool // but a report needs the names
}

// register adds all the reading flags.
func (r *readingFlags) register(flags *pflag.FlagSet) {
	r.registerPreparation(flags)
	r.registerSyntax(flags)
}

// registerPreparation adds the flags that say how a table becomes features.
func (r *readingFlags) registerPreparation(flags *pflag.FlagSet) {
	p := &r.prepare
	choiceFlag(flags, &p.Input, "input", "`WHAT` the table holds", "observations", "distances", "similarities")
	flags.StringSliceVar(&p.Columns, "columns", nil, "use only these `COLUMNS` as features (names, or numbers from 1)")
	flags.StringSliceVar(&p.Drop, "drop", nil, "leave out these `COLUMNS`")
	flags.StringSliceVar(&p.Categorical, "categorical", nil, "use these `COLUMNS` as categories")
	flags.StringVar(&p.Weights, "weights", "", "the `COLUMN` that holds each item's weight")
	flags.StringVar(&p.Batch, "batch", "", "remove the differences between the batches that this `COLUMN` names (cluster and stability)")
	choiceFlag(flags, &p.Missing, "missing", "the `RULE` for missing values", "fill", "drop", "error", "pairwise")
	choiceFlag(flags, &p.Normalize, "normalize", "`HOW` to normalise each row", "auto", "counts", "log", "terms", "none")
	flags.Var(count{&p.TopVariable}, "top-variable", "keep only the `N` features of largest variance")
	choiceFlag(flags, &p.Scale, "scale", "`HOW` to scale each column", "auto", "none", "standard", "robust")
	flags.StringVar(&p.Pca, "pca", "", "project on `N` principal components, or auto or off")
}

// hidePreparation keeps those flags out of the help of a job that refuses them.
func hidePreparation(command *cobra.Command) {
	for _, name := range flagNames((*readingFlags).registerPreparation) {
		command.Flag(name).Hidden = true
	}
}

// registerSyntax adds the flags that overrule what is detected in a file.
func (r *readingFlags) registerSyntax(flags *pflag.FlagSet) {
	flags.BoolVar(&r.Transpose, "transpose", false, "swap items and features: cluster a table's columns")
	flags.StringVar(&r.ID, "id", "", "the file's `COLUMN` of ids, or none (default: detected)")
	flags.StringVar(&r.Annotations, "annotations", "", "a `FILE` whose columns describe the items, joined by id")
	flags.StringSliceVar(&r.Text, "text", nil, "read these `COLUMNS` of the file as text")
	flags.StringArrayVar(&r.Missing, "na", nil, "one more `SPELLING` of a missing value (may be repeated)")
	flags.StringVar(&r.Sheet, "sheet", "", "the workbook's `SHEET`, by name or number (default: the first with a table)")
	choiceFlag(flags, &r.Format, "format", "the `FORMAT` (default: detected)", table.Formats...)
	flags.StringVar(&r.Delimiter, "delimiter", "", "the `MARK` between cells: a character, tab or space (default: detected)")
	choiceFlag(flags, &r.Decimal, "decimal", "the decimal `MARK` (default: detected)", "point", "comma")
	choiceFlag(flags, &r.Header, "header", "`WHETHER` the first row names the columns (default: detected)", "yes", "no")
	flags.Var(whole[int]{&r.Skip}, "skip", "pass over the first `N` lines")
}

// flagNames lists the flags that one of the register methods adds.
func flagNames(register func(*readingFlags, *pflag.FlagSet)) (names []string) {
	var flags pflag.FlagSet
	register(new(readingFlags), &flags)
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return names
}

func (r *readingFlags) preparation() *concordv1.Preparation { return &r.prepare }

// userObjects is where s3:// paths lead.
var userObjects = store.NewObjects()

// open reads the start of the files, which make one table.
func (r *readingFlags) open(paths []string) (*table.Table, error) {
	options, p := r.Options, &r.prepare
	options.S3 = userObjects
	options.Vector = options.Vector || p.GetInput() == dataset.Distances || p.GetInput() == dataset.Similarities
	options.Distances = p.GetInput() == dataset.Distances
	if !r.coded { // whose files each have other columns
		options.Drop = p.GetDrop()
	}
	if !options.Transpose {
		// A word is no fault in a column that is not used as numbers.
		options.Text = slices.Concat(options.Text, p.GetDrop(), p.GetCategorical())
		options.Used = p.GetColumns()
		options.Needed = slices.Concat(options.Needed, p.GetCategorical(), []string{p.GetWeights(), p.GetBatch()})
		if p.GetBatch() != "" {
			options.Text = append(options.Text, p.GetBatch())
		}
	}
	t, err := table.Open(paths, options)
	if err == nil { // what the table has left out, the job would not find
		p.Drop = slices.DeleteFunc(p.Drop, func(name string) bool { return slices.Contains(t.Dropped(), name) })
	}
	return t, err
}
