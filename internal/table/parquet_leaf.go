package table

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// leaf is one column of values, and where it has been read to.
type leaf struct {
	parquetType
	name             string
	role             role
	repeated         bool
	length           int // of a vector, and otherwise 0
	offset, position int // among the numeric columns, and among the file's
	sample           []string

	chunks    []parquet.ColumnChunk // one for each row group
	fileBytes int64
	cursor
}

type cursor struct {
	group     int
	reader    parquet.ColumnChunkValueReader
	buffer    []parquet.Value
	unread    []parquet.Value
	textBytes int64
}

func newLeaf(file *parquet.File, index int, path []string, element format.SchemaElement) *leaf {
	column, _ := file.Schema().Lookup(path...)
	if column.MaxRepetitionLevel > 0 && len(path) > 2 {
		path = path[:len(path)-2] // "list" and "element"
	}
	l := &leaf{
		position: index, fileBytes: file.Size(), parquetType: typeOf(column.Node.Type(), element.LogicalType.Value),
		name: ownText(strings.Join(path, ".")), repeated: column.MaxRepetitionLevel > 0,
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

// probe reads a leaf's first rows, and goes back.
func (l *leaf) probe(rows int) (err error) {
	defer func() { l.cursor = cursor{} }()
	switch {
	case l.role == unusedRole:
	case l.repeated && l.role == numberRole:
		l.sample = []string{""}
		for ; rows > 0 && l.length == 0; rows-- {
			values, err := l.row()
			if err != nil {
				return err
			}
			if len(values) > 1 || !values[0].IsNull() {
				l.length = len(values)
			}
		}
		if l.length == 0 {
			l.role = unusedRole
		}
	case l.role == textRole || isIDName(l.name):
		l.sample, err = l.texts(rows)
	default:
		l.sample = []string{""}
	}
	return err
}

func (l *leaf) texts(rows int) ([]string, error) {
	cells := make([]string, rows)
	for i := range cells {
		values, err := l.row()
		if err != nil {
			return nil, err
		}
		if len(values) == 1 && !values[0].IsNull() {
			cells[i] = l.text(&values[0])
			// One long value in a dictionary can stand for any number of rows.
			l.textBytes += int64(len(cells[i]))
			if err := checkExpansion(l.fileBytes, l.textBytes); err != nil {
				return nil, err
			}
			continue
		}
		var list []string
		for j := range values {
			if !values[j].IsNull() {
				list = append(list, l.text(&values[j]))
			}
		}
		cells[i] = strings.Join(list, " ")
	}
	return cells, nil
}

// row returns the values of the next row, at least one, which hold until the next call.
func (l *leaf) row() ([]parquet.Value, error) {
	n := 1
	for {
		for l.repeated && n < len(l.unread) && l.unread[n].RepetitionLevel() > 0 {
			n++
		}
		if n < len(l.unread) || n == len(l.unread) && !l.repeated {
			break
		}
		if err := l.refill(); errors.Is(err, io.EOF) && len(l.unread) > 0 {
			break
		} else if err != nil {
			return nil, damagedError(err)
		}
		if err := checkColumns(n); err != nil {
			return nil, err
		}
	}
	values := l.unread[:n]
	l.unread = l.unread[n:]
	return values, nil
}

// refill adds values to those that are unread, and returns io.EOF if there are none.
func (l *leaf) refill() error {
	kept := len(l.unread)
	if size := max(128, 4*kept, 4*l.length); len(l.buffer) < size {
		l.buffer = make([]parquet.Value, size)
	}
	for i, value := range l.unread {
		l.buffer[i] = value.Clone() // its page may be used again
	}
	l.unread = l.buffer[:kept]
	for ; l.group < len(l.chunks); l.group++ {
		if l.reader == nil {
			l.reader = parquet.NewColumnChunkValueReader(l.chunks[l.group])
		}
		n, err := l.reader.ReadValues(l.buffer[kept:])
		if l.unread = l.buffer[:kept+n]; n > 0 {
			return nil
		} else if !errors.Is(err, io.EOF) {
			return cmp.Or(err, io.ErrNoProgress)
		}
		if err := l.reader.Close(); err != nil {
			return err
		}
		l.reader = nil
	}
	return io.EOF
}
