package prepare

import (
	"fmt"
	"strings"

	"github.com/concord/concord/internal/core/fault"
)

// Report says what was found in a table and what was done to it.
type Report struct {
	Items    int // rows
	Columns  int // as read, without the ids
	Usable   int // rows that can be given a cluster
	Distinct int // usable rows of positive weight that differ
	Features int // columns used
	Missing  int // feature cells without a value
	// ResidualFactor is what the points' residuals were multiplied by, to be those of new rows; 0 if they were not.
	ResidualFactor float32
	Steps          []string
	Warnings       []string
}

func (r *Report) stepf(format string, args ...any) {
	r.Steps = append(r.Steps, fmt.Sprintf(format, args...))
}

func (r *Report) warnf(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// Shape describes a table's size, for errors.
func Shape(rows, columns int) string {
	return fmt.Sprintf("the data was read as %s × %s", fault.Counted(rows, "row"), fault.Counted(columns, "column"))
}

// listColumns is Listed for columns, in the table's order.
func listColumns(columns []Column) string {
	var names []string
	for _, column := range inTableOrder(columns) {
		names = append(names, column.Label())
	}
	return Listed(names)
}

// Listed joins the first few names, each cut to a length that fits in a summary.
func Listed(names []string) string {
	const maxShown = 8
	shown := make([]string, min(len(names), maxShown))
	for i := range shown {
		shown[i] = fmt.Sprintf("%.60s", names[i])
	}
	if len(names) > maxShown {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-maxShown)
	}
	return strings.Join(shown, ", ")
}
