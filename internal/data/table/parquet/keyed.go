package parquet

import (
	"math"
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/table/scan"
)

// A map and a sparse vector list their values beside keys, so a value's place in the list means nothing.

// foldKeyed makes one leaf of each map and each sparse vector. Spark's vectors, which state their
// size, are spread over columns. The others can only be text, and are refused if they might be features.
func foldKeyed(leaves []*leaf, options scan.Options) ([]*leaf, error) {
	byField := map[[2]string]*leaf{}
	for _, l := range leaves {
		byField[[2]string{l.group, l.field}] = l
	}
	folded := map[string]*leaf{} // by group
	for _, l := range leaves {
		sibling := func(field string) *leaf { return byField[[2]string{l.group, field}] }
		isSparse := l.field == "values" && l.repeated && sibling("indices") != nil && sibling("indices").repeated
		isMap := l.field == "value" && l.inMap && sibling("key") != nil
		if l.group == "" || !isSparse && !isMap {
			continue
		}
		l.name, folded[l.group] = l.group, l
		switch size, indices := sibling("size"), sibling("indices"); {
		case l.role != scan.NumberRole:
		case setsAside(options, l.name):
			l.role = scan.TextRole
		case isSparse && size != nil && size.role == scan.NumberRole && !size.repeated && indices.role == scan.NumberRole:
			l.size, l.indices = size, indices
		default:
			return nil, fault.Invalidf("the column %s lists its values beside keys or indices, so they are in no fixed columns; "+
				"save one column for each key, or leave it out with --drop", scan.Quoted(l.name))
		}
	}
	return slices.DeleteFunc(leaves, func(l *leaf) bool { return folded[l.group] != nil && folded[l.group] != l }), nil
}

// setsAside reports whether the options make a column, or a vector, no numeric feature.
func setsAside(o scan.Options, name string) bool {
	mayMean := func(reference string) bool {
		return strings.HasPrefix(strings.ToLower(reference), strings.ToLower(name)) || strings.Trim(reference, "0123456789-:") == ""
	}
	isNamed := slices.ContainsFunc(o.Text, func(reference string) bool { return strings.EqualFold(reference, name) })
	return isNamed || len(o.Used) > 0 && !slices.ContainsFunc(o.Used, mayMean)
}

// vectorReader returns what yields a repeated leaf's next row, and the cursor in whose pages that may lie.
func vectorReader[T float32 | float64](l *leaf) (func() ([]T, error), *cursor[T]) {
	values := numberCursor[T](l)
	if l.indices == nil {
		return values.row, values
	}
	sizes, indices := numberCursor[float64](l.size), numberCursor[float64](l.indices)
	sizes.lends, indices.lends = false, false
	return func() ([]T, error) {
		size, err := sizes.take(1)
		if err != nil {
			return nil, err
		}
		places, err := indices.row()
		if err != nil {
			return nil, err
		}
		listed, err := values.row()
		if err != nil || math.IsNaN(size[0]) { // a dense vector has no size
			return listed, err
		}
		return spreadSparse(l.name, size[0], places, listed)
	}, values
}

func spreadSparse[T float32 | float64](name string, size float64, places []float64, values []T) ([]T, error) {
	malformed := func() error {
		return fault.Invalidf("the indices of a sparse vector in %s do not fit its size and its values", scan.Quoted(name))
	}
	if size < 1 || len(places) != len(values) {
		return nil, malformed()
	}
	if err := scan.CheckColumns(int(min(size, scan.MaxColumns+1))); err != nil {
		return nil, err
	}
	vector := make([]T, int(size))
	if isNullVector(places) {
		return vector, nil
	}
	for i, place := range places {
		if !(0 <= place && place < float64(len(vector))) {
			return nil, malformed()
		}
		vector[int(place)] = values[i]
	}
	return vector, nil
}
