package prepare

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/num/matrix"
)

// Code is a label as a number from 0. With all bits set, it is no label.
type Code interface{ uint16 | int32 }

// Labels is columns of labels, whose names have become codes in order of appearance.
type Labels[T Code] struct {
	Codes  matrix.Dense[T] // a row for each column
	Counts []int           // of the distinct labels in each
	Names  []string        // of the columns
	IDs    []string        // of the rows, if they have any
	coders []coder
}

// Spellings returns the label that each code of a column stands for.
func (l *Labels[T]) Spellings(column int) []string {
	c, names := &l.coders[column], make([]string, l.Counts[column])
	for number, code := range c.small {
		if code > 0 {
			names[code-1] = strconv.Itoa(number)
		}
	}
	for number, code := range c.numbers {
		names[code] = strconv.FormatFloat(number, 'f', -1, 64)
	}
	for text, code := range c.texts {
		names[code] = text
	}
	return names
}

// LabelColumns returns the columns that hold clusterings: those that the options
// name, or else all but annotations and confidences.
func LabelColumns(schema *dataset.Schema, o Options) ([]int, error) {
	uses, err := namedUses(schema, Options{Columns: o.Columns, Drop: o.Drop})
	var columns []int
	for i, use := range uses {
		if use.Role == Feature || use.Role == Category || use.Role == "" && len(o.Columns) == 0 && !schema.Columns[i].Annotation && !describesLabels(schema.Columns[i].Name) {
			columns = append(columns, i)
		}
	}
	return columns, err
}

// describesLabels recognises the columns that Concord writes beside a cluster,
// with or without a file's name before them.
func describesLabels(name string) bool {
	name = name[strings.LastIndex(name, ":")+1:]
	return name == "confidence" || name == "novelty" || name == "version"
}

// LabelColumn returns the one column that holds a clustering: the one that
// reference, the value of the given option, names; or else the only one; or else
// the only one with a name such as "cluster".
func LabelColumn(schema *dataset.Schema, option, reference string) (int, error) {
	var found []int
	switch {
	case reference != "":
		var err error
		if found, err = findColumns(schema, option, []string{reference}); err != nil {
			return 0, err
		}
	case len(schema.Columns) == 1:
		return 0, nil
	default:
		for i, column := range schema.Columns {
			if dataset.IsLabelName(column.Name) {
				found = append(found, i)
			}
		}
	}
	if len(found) != 1 {
		return 0, fault.Invalidf("--%s must say which one of the columns holds the labels: %s", option, Listed(labels(schema)))
	}
	return found[0], nil
}

// LoadLabels reads the given columns. Any number or text is a name, except NaN,
// an empty text and "?", which are gaps.
func LoadLabels[T Code](ctx context.Context, source *dataset.Source, columns []int) (*Labels[T], error) {
	table := newTableCoder(source.Schema, columns)
	l := &Labels[T]{Codes: matrix.New[T](len(columns), source.Rows()), Counts: make([]int, len(columns)), coders: table.coders}
	for _, i := range columns {
		l.Names = append(l.Names, ColumnOf(source.Schema, i).Label())
	}
	for c := range source.Chunks() {
		chunk, err := source.Chunk(ctx, c)
		if err != nil {
			return nil, err
		}
		codes, err := table.code(ctx, chunk)
		if err != nil {
			return nil, err
		}
		if len(chunk.IDs) > 0 {
			l.IDs = append(slices.Grow(l.IDs, source.Rows()-len(l.IDs)), chunk.IDs...)
		}
		for j := range columns {
			l.Counts[j] = int(l.coders[j].count)
			if ^T(0) > 0 && l.Counts[j] > int(^T(0)) {
				return nil, fault.TooLargef("column %s has over %d different labels; if it is no clustering, leave it out with --id or --drop", l.Names[j], ^T(0))
			}
			stored := l.Codes.Row(j)[source.Starts[c]-source.Starts[0]:]
			for row, code := range codes.Row(j) {
				stored[row] = T(code)
			}
		}
	}
	return l, nil
}
