package dataset

import (
	"slices"
	"strings"
)

// IsLabelName reports whether a header is one that people give to a column of labels.
func IsLabelName(name string) bool {
	name = strings.ToLower(name)
	return slices.Contains([]string{"label", "labels", "cluster", "clusters", "class", "group", "truth", "target", "species", "type", "category"},
		name[strings.LastIndexAny(name, " _.-")+1:])
}
