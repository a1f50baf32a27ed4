package table

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// leaf is one column of values.
type leaf struct {
	parquetType
	kind             parquet.Kind
	name             string
	role             role
	repeated         bool
	defined          byte // the definition level of a value that is not null
	length           int  // of a vector, and otherwise 0
	offset, position int  // among the numeric columns, and among the file's
	sample           []string

	chunks               []parquet.ColumnChunk // one for each row group
	fileBytes, textBytes int64
}

func newLeaf(file *parquet.File, index int, path []string, element format.SchemaElement) *leaf {
	column, _ := file.Schema().Lookup(path...)
	if column.MaxRepetitionLevel > 0 && len(path) > 2 {
		path = path[:len(path)-2] // "list" and "element"
	}
	l := &leaf{
		position: index, fileBytes: file.Size(), parquetType: typeOf(column.Node.Type(), element.LogicalType.Value), kind: column.Node.Type().Kind(),
		name: ownText(strings.Join(path, ".")), repeated: column.MaxRepetitionLevel > 0, defined: byte(column.MaxDefinitionLevel),
	}
	switch {
	case l.text == nil || column.MaxRepetitionLevel > 1:
		l.role = unusedRole
	case l.number == nil:
		l.role = textRole
	}
	for _, group := range file.RowGroups() {
		l.chunks = append(l.chunks, group.ColumnChunks()[index])
	}
	return l
}

// probe looks at a leaf's first rows.
func (l *leaf) probe(rows int) (err error) {
	switch l.sample = []string{""}; {
	case l.role == unusedRole:
	case l.repeated && l.role == numberRole:
		for c := numberCursor[float32](l); rows > 0 && l.length == 0; rows-- {
			vector, err := c.row()
			if err != nil {
				return err
			}
			if !isNullVector(vector) {
				l.length = len(vector)
			}
		}
		if l.length == 0 {
			l.role = unusedRole
		}
	case l.role == textRole || isIDName(l.name):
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
		return cells, cmp.Or(err, checkExpansion(c.fileBytes, c.textBytes))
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
