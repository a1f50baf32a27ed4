package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/concord/concord/internal/data/dataset"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func inspectCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "inspect DATA...",
		Short: "Show how a file is read and prepared, without clustering it",
		Long: `Shows the items, what each column is used for, and every step that 'concord cluster'
would take with the same reading options.`,
		Example: `  concord inspect examples/plants.csv
  concord inspect examples/plants.csv --scale none --json`,
	}
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Inspect{Inspect: &concordv1.InspectOptions{}}}
	return newJobCommand(command, spec, func(j *jobCommand) {
		j.delivery.show = showInspection
		j.seedFlag()
	})
}

func showInspection(to io.Writer, summary *concordv1.Summary) error {
	in := summary.GetInspect()
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(cells ...any) {
		words := make([]string, len(cells))
		for i, cell := range cells {
			words[i] = strings.Join(strings.Fields(fmt.Sprint(cell)), " ")
		}
		fmt.Fprintln(table, strings.Join(words, "\t"))
	}
	row("items", in.GetItems())
	row("features", in.GetFeatures())
	row("missing", in.GetMissing())
	row("sum", fmt.Sprintf("%.12g", in.GetSum()))
	if in.GetInput() == dataset.Observations {
		row("distinct", in.GetDistinct())
		row("dimensions", in.GetDimensions())
	} else {
		row("input", in.GetInput())
	}
	row("ids", describeIDs(in))
	row()
	row("column", "name", "use", "missing", "values")
	for _, column := range in.GetColumns() {
		use, values := column.GetRole(), fmt.Sprintf("%.40q, …", column.GetExample())
		if column.GetReason() != "" {
			use += " (" + column.GetReason() + ")"
		}
		if column.Low != nil {
			values = fmt.Sprintf("%.6g to %.6g", column.GetLow(), column.GetHigh())
		} else if column.GetExample() == "" {
			values = "none"
		}
		row(column.GetNumber(), column.GetName(), use, column.GetMissing(), values)
	}
	if more := in.GetMoreColumns(); more > 0 {
		row(fmt.Sprintf("and %d more columns", more))
	}
	row()
	for _, step := range in.GetPreparation().GetSteps() {
		row(step)
	}
	for _, warning := range in.GetPreparation().GetWarnings() {
		row("warning: " + warning)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintln(to, printable(strings.TrimSpace(text.String())))
	return err
}

func describeIDs(in *concordv1.InspectSummary) string {
	if len(in.GetFirstIds()) == 0 {
		return "none: the items count from 1"
	}
	ids := strings.Join(in.GetFirstIds(), ", ") + ", …"
	if in.GetIdName() != "" {
		ids += " (from " + in.GetIdName() + ")"
	}
	return ids
}
