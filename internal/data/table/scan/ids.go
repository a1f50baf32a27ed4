package scan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/concord/concord/internal/core/fault"
)

// ChooseID returns the index of the id column, or -1. The function cells gives the first cells of a column. A column of
// numbers is taken only if its header marks it as ids. A column of text is taken if its cells all differ, and it is
// named like an id or lies before or after all the numbers.
func ChooseID(names []string, roles []Role, header bool, cells func(j int) []string, options Options) (int, error) {
	first := slices.IndexFunc(roles, func(r Role) bool { return r != UnusedRole })
	switch {
	case options.FirstShard != nil && options.FirstShard.IDPosition == 0, options.ID == "none" && !slices.Contains(names, "none"):
		return -1, nil
	case options.FirstShard != nil:
		return min(first+options.FirstShard.IDPosition, len(roles)) - 1, nil
	case options.ID != "":
		if j := FindColumn(names, options.ID); j >= 0 {
			return j, nil
		}
		return -1, fault.Invalidf("--id: there is no column %s among the %d, which start with %.30q", Quoted(options.ID), len(names), names[:min(len(names), 5)])
	case options.HasUsualID(names):
		return slices.Index(names, options.UsualID), nil
	case first == len(roles)-1:
		return -1, nil
	}
	identifies := func(j int) bool {
		ids := cells(j)
		return AllDistinct(ids) && !slices.Contains(ids, "") && (roles[j] == TextRole || j == first && names[j] == "" || !slices.ContainsFunc(ids, IsFractional))
	}
	if j := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, "id") }); j >= 0 && (j == first || identifies(j)) {
		return j, nil
	}
	unnamed := header && names[first] == ""
	// A lone word before names that are numbers names the index of a pivoted table.
	pivoted := len(names) > first+3 && !IsNumber(names[first]) && !slices.ContainsFunc(names[first+1:], func(name string) bool { return !IsNumber(name) })
	if (unnamed || header && pivoted || IsIDName(names[first])) && identifies(first) || unnamed && roles[first] == TextRole {
		return first, nil
	}
	leading, numeric := true, !options.Labels && slices.Contains(roles, NumberRole)
	for j, role := range roles {
		leading = leading && role != NumberRole && (j <= first || numeric)
		if role == TextRole && (leading || IsIDName(names[j])) && identifies(j) {
			return j, nil
		}
	}
	// Gene symbols repeat, but once transposed they are the only names that the features have.
	if options.Transpose && roles[first] == TextRole && !options.Labels {
		return first, nil
	}
	if !header || options.Transpose || options.Batch {
		return -1, nil
	}
	// The same again from the right, for ids that do not come first.
	needed := slices.Concat(options.Used, options.Needed)
	last, trailing := len(roles)-1, numeric || options.Labels
	for j, role := range slices.Backward(roles) {
		trailing = trailing && role != NumberRole && (j == last || numeric)
		likely := IsIDName(names[j]) || j == last && names[j] == "" || trailing && role == TextRole && areShort(cells(j))
		if likely && role != UnusedRole && len(cells(j)) >= MinLateIDs && identifies(j) &&
			!slices.ContainsFunc(needed, func(name string) bool { return refersTo(name, names, j) }) {
			return j, nil
		}
	}
	return -1, nil
}

// refersTo reports whether a name, a number from 1 or a range such as 2-5 stands for column j.
func refersTo(reference string, names []string, j int) bool {
	var low, high int
	if _, err := fmt.Sscanf(strings.Replace(reference, ":", "-", 1), "%d-%d", &low, &high); err == nil && low <= j+1 && j+1 <= high {
		return true
	}
	return reference != "" && strings.EqualFold(reference, names[j]) || reference == strconv.Itoa(j+1)
}

// MinLateIDs is how many distinct cells it takes to tell ids from classes or counts, in a column that does not come first.
const MinLateIDs = 8

// areShort tells ids from documents and remarks.
func areShort(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return len(cell) > 64 })
}

func (o Options) HasUsualID(names []string) bool {
	return o.UsualID != "" && !o.Transpose && slices.Contains(names, o.UsualID)
}

// FindColumn returns the place of a column given by name or by number from 1, or -1.
func FindColumn(names []string, name string) int {
	if j := slices.Index(names, name); j >= 0 {
		return j
	}
	if number, err := strconv.Atoi(name); err == nil && 1 <= number && number <= len(names) {
		return number - 1
	}
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// IsIDName reports whether a header is one that people give to ids.
func IsIDName(name string) bool {
	if len(name) > 2 && (strings.HasSuffix(name, "ID") || strings.HasSuffix(name, "Id")) && name != strings.ToUpper(name) {
		return true
	}
	name = strings.ToLower(strings.TrimPrefix(name, "#"))
	switch name {
	case "id_ref", "index", "unnamed: 0", "__index_level_0__", "rownames", "row.names", "row", "item", "sample", "sampleid",
		"patient", "subject", "customer", "cell", "barcode", "gene", "geneid", "probe", "country":
		return true
	}
	last := name[strings.LastIndexAny(name, " _.-")+1:]
	return last == "id" || last == "name"
}
