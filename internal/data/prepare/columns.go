package prepare

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
)

// Role is what a column is used for.
type Role string

// The roles of a column.
const (
	Feature    Role = "feature"
	Category   Role = "category"
	Weight     Role = "weight"
	Batch      Role = "batch"
	Annotation Role = "annotation"
)

// Use is a column's role, with the reason where it is not plain.
type Use struct {
	Role   Role
	Reason string
}

// ColumnOf describes column i of a schema.
func ColumnOf(schema *dataset.Schema, i int) Column {
	return Column{Name: schema.Columns[i].Name, Index: i, Number: schema.Number(i)}
}

// NamedColumns returns, in order, the columns that the options name. With o.Columns, a job uses no others.
func NamedColumns(schema *dataset.Schema, o Options) ([]int, error) {
	uses, err := namedUses(schema, o)
	var named []int
	for i, use := range uses {
		if use.Role != "" {
			named = append(named, i)
		}
	}
	return named, err
}

// chooseColumns gives each column its role. What the user names is obeyed; of
// the rest, numbers that measure something are features, and so are categories if they are half of the table.
func chooseColumns(ctx context.Context, source *dataset.Source, o Options, textToo bool) ([]Use, error) {
	schema := source.Schema
	uses, err := namedUses(schema, o)
	if err != nil {
		return nil, err
	}
	var numbers, texts []int
	for i, column := range schema.Columns {
		switch {
		case uses[i].Role != "":
		case len(o.Columns) > 0:
			uses[i] = Use{Annotation, "not in --columns"}
		case column.Annotation:
			uses[i] = Use{Role: Annotation}
		case column.Text:
			uses[i], texts = Use{Annotation, "text"}, append(texts, i)
		default:
			uses[i], numbers = Use{Role: Feature}, append(numbers, i)
		}
	}
	counters, err := findCounters(ctx, source, numbers, o.Doubt)
	if err != nil {
		return nil, err
	}

	hasFeature := len(counters) < len(numbers) || slices.ContainsFunc(uses, func(u Use) bool { return u.Role == Category })
	onlyText := !hasFeature && len(o.Columns) == 0
	enough := max(minCategories, len(numbers)-len(counters))
	mostlyText := o.Doubt && len(o.Categorical) == 0 && len(texts) >= enough && !areAxes(schema, numbers)
	if textToo || onlyText || mostlyText {
		categories, err := categoricalColumns(ctx, source, texts, !textToo && !onlyText)
		if err != nil {
			return nil, err
		}
		if !textToo && !onlyText {
			categories = slices.DeleteFunc(categories, func(i int) bool { return dataset.IsLabelName(schema.Columns[i].Name) })
			if len(categories) < enough {
				categories = nil
			}
		}
		for _, i := range categories {
			uses[i], hasFeature = Use{Role: Category}, true
		}
	}
	if hasFeature {
		for i, reason := range counters {
			uses[i] = Use{Annotation, reason}
		}
	}
	return uses, nil
}

// areAxes reports whether some columns are named as those of one space, such as a map.
func areAxes(schema *dataset.Schema, indices []int) bool {
	columns := make([]Column, len(indices))
	for j, i := range indices {
		columns[j] = ColumnOf(schema, i)
	}
	return len(columns) > 1 && namedAlike(columns)
}

// namedUses returns the roles that the options give; the others are empty.
func namedUses(schema *dataset.Schema, o Options) ([]Use, error) {
	uses := make([]Use, len(schema.Columns))
	var weights []string
	if o.Weights != "" {
		weights = []string{o.Weights}
	}
	for _, option := range []struct {
		name       string
		references []string
		use        Use
	}{
		{"columns", o.Columns, Use{Role: Feature}},
		{"categorical", o.Categorical, Use{Role: Category}},
		{"drop", o.Drop, Use{Annotation, "--drop"}},
		{"weights", weights, Use{Role: Weight}},
	} {
		found, err := findColumns(schema, option.name, option.references)
		if err != nil {
			return nil, err
		}
		if option.use.Role == Weight && len(weights) > 0 && (len(found) != 1 || schema.Columns[found[0]].Text) {
			return nil, fault.Invalidf("--weights must name one column of numbers, which %q does not", o.Weights)
		}
		for _, i := range found {
			uses[i] = option.use
			if option.use.Role == Feature && schema.Columns[i].Text {
				uses[i].Role = Category
			}
		}
	}
	if o.Batch != "" {
		i, err := BatchColumn(schema, o.Batch)
		if err != nil {
			return nil, err
		}
		if uses[i].Role == Weight {
			return nil, fault.Invalidf("--batch and --weights name the same column, %q", o.Batch)
		}
		uses[i] = Use{Role: Batch}
	}
	return uses, nil
}

// findColumns resolves names, numbers from 1 and ranges of numbers such as 2-5.
// A name wins over a number.
func findColumns(schema *dataset.Schema, option string, references []string) ([]int, error) {
	if len(references) == 0 {
		return nil, nil
	}
	byName, last := map[string][]int{}, schema.IDPosition
	for i, column := range schema.Columns {
		byName[column.Name] = append(byName[column.Name], i)
		last = max(last, schema.Number(i))
	}
	var found []int
	for _, reference := range references {
		reference = strings.TrimSpace(reference)
		if named := byName[reference]; len(named) > 0 && reference != "" {
			found = append(found, named...)
			continue
		}
		low, high, numeric := parseRange(reference)
		var near []int
		if !numeric && reference != schema.IDName {
			near = nearlyNamed(schema, reference)
		}
		switch isID := reference != "" && strings.EqualFold(reference, schema.IDName) || numeric && low == high && low == schema.IDPosition; {
		case len(near) > 0:
			found = append(found, near...)
		case isID && option == "drop":
		case isID:
			return nil, fault.Invalidf("--%s: column %q holds the items' ids; --id chooses another column for them", option, reference)
		case !numeric:
			return nil, fault.Invalidf("--%s: there is no column %q; the columns are %s", option, reference, Listed(labels(schema)))
		case high > last:
			return nil, fault.Invalidf("--%s: there is no column %d; the data has %s", option, high, fault.Counted(last, "column"))
		default:
			for i := range schema.Columns {
				if number := ColumnOf(schema, i).Number; low <= number && number <= high {
					found = append(found, i)
				}
			}
		}
	}
	return found, nil
}

// nearlyNamed returns the columns that have a name in another case or, failing
// that, those that a vector of that name was spread over: name_1, name_2, and so on.
func nearlyNamed(schema *dataset.Schema, name string) []int {
	var named, elements []int
	for i, column := range schema.Columns {
		if name != "" && strings.EqualFold(column.Name, name) {
			named = append(named, i)
		} else if strings.EqualFold(column.Name, name+"_"+strconv.Itoa(len(elements)+1)) {
			elements = append(elements, i)
		}
	}
	if len(named) > 0 {
		return named
	}
	return elements
}

func parseRange(text string) (low, high int, ok bool) {
	first, second, isRange := strings.Cut(strings.Replace(text, ":", "-", 1), "-")
	if !isRange {
		second = first
	}
	low, lowErr := strconv.Atoi(first)
	high, highErr := strconv.Atoi(second)
	return low, high, lowErr == nil && highErr == nil && 1 <= low && low <= high
}

func labels(schema *dataset.Schema) []string {
	names := make([]string, len(schema.Columns))
	for i := range names {
		names[i] = ColumnOf(schema, i).Label()
	}
	return names
}
