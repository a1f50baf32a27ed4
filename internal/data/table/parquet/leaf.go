package parquet

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/table/scan"
)

// leaf is one column of values.
type leaf struct {
	parquetType
	kind             parquet.Kind
	name             string
	role             scan.Role
	repeated         bool
	inIndex          bool // of pandas, and so no feature
	defined          byte // the definition level of a value that is not null
	length           int  // of a vector, and otherwise 0
	offset, position int  // among the numeric columns, and among the file's
	sample           []string

	// A leaf inside a struct or a map is a field of a group.
	group, field  string
	inMap         bool
	size, indices *leaf // of the sparse vectors whose values these are

	chunks               []parquet.ColumnChunk // one for each row group
	fileBytes, textBytes int64
}

func newLeaf(file *parquet.File, index int, path []string, element format.SchemaElement) *leaf {
	column, _ := file.Schema().Lookup(path...)
	group, field, inMap := mapEntry(path)
	if column.MaxRepetitionLevel > 0 && len(path) > 2 {
		path = path[:len(path)-2] // "list" and "element"
	}
	if !inMap {
		group, field = path[:len(path)-1], path[len(path)-1]
	}
	l := &leaf{
		position: index, fileBytes: file.Size(), parquetType: typeOf(column.Node.Type(), element.LogicalType.Value), kind: column.Node.Type().Kind(),
		name: scan.CloneText(strings.Join(path, ".")), repeated: column.MaxRepetitionLevel > 0, defined: byte(column.MaxDefinitionLevel),
	}
	l.group, l.field, l.inMap = scan.CloneText(strings.Join(group, ".")), field, inMap
	switch {
	case l.text == nil || column.MaxRepetitionLevel > 1:
		l.role = scan.UnusedRole
	case l.number == nil:
		l.role = scan.TextRole
	}
	for _, group := range file.RowGroups() {
		l.chunks = append(l.chunks, group.ColumnChunks()[index])
	}
	return l
}

// mapEntry finds in a leaf's path the map, or the list of pairs, whose key or value it is part of.
func mapEntry(path []string) (group []string, field string, ok bool) {
	for i := 2; i < len(path); i++ {
		switch {
		case path[i] != "key" && path[i] != "value":
		case path[i-1] == "key_value" || path[i-1] == "map":
			return path[:i-1], path[i], true
		case i > 2 && path[i-2] == "list":
			return path[:i-2], path[i], true
		}
	}
	return nil, "", false
}

// probe looks at a leaf's first rows.
func (l *leaf) probe(total int) (err error) {
	rows := min(total, parquetSampleRows)
	switch l.sample = []string{""}; {
	case l.role == scan.UnusedRole:
	case l.repeated && l.role == scan.NumberRole:
		for next, _ := vectorReader[float32](l); rows > 0 && l.length == 0; rows-- {
			vector, err := next()
			if err != nil {
				return err
			}
			if !isNullVector(vector) {
				l.length = len(vector)
			}
		}
		if l.length == 0 {
			l.role = scan.UnusedRole
		}
		if l.indices != nil && scan.CheckExpansion(l.fileBytes, int64(min(total, scan.MaxRows))*int64(l.length)) != nil {
			return fault.TooLargef("the sparse vectors in %s would fill %d columns, nearly all with zeros; save them as a Matrix Market file, which stays sparse", scan.Quoted(l.name), l.length)
		}
	case l.role == scan.TextRole || scan.IsIDName(l.name):
		l.sample, err = readTexts(textCursor(l), rows)
	}
	return err
}

func isNullVector[T float32 | float64](vector []T) bool {
	return len(vector) == 1 && math.IsNaN(float64(vector[0]))
}

// readTexts returns a leaf's next rows, with blanks between the elements of a list.
func readTexts(c *cursor[string], rows int) ([]string, error) {
	// One long value in a dictionary can stand for any number of cells.
	guarded := func(cells []string, err error) ([]string, error) {
		for _, cell := range cells {
			c.textBytes += int64(len(cell))
		}
		return cells, cmp.Or(err, scan.CheckExpansion(c.fileBytes, c.textBytes))
	}
	if !c.repeated {
		return guarded(c.take(rows))
	}
	cells := make([]string, rows)
	for i := range cells {
		list, err := guarded(c.row())
		if err != nil {
			return nil, err
		}
		cells[i] = strings.Join(slices.DeleteFunc(list, func(text string) bool { return text == "" }), " ")
	}
	return cells, nil
}
