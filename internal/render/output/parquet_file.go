package output

import (
	"io"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
)

// column is one column of some consecutive rows.
type column struct {
	name string
	kind parquet.Type
	cell func(row int) parquet.Value
}

// parquetFile takes rows a column at a time.
type parquetFile struct {
	*parquet.Writer
	groupRows, held int // the rows that a group takes, and has
	values          []parquet.Value
}

func newParquetFile(to io.Writer, columns []column) *parquetFile {
	// The footer has an entry for each column of each group, so a wide table gets few groups.
	const groupCells, minGroupRows = 1 << 21, 1 << 11
	root, places := orderedGroup{Group: parquet.Group{}}, map[string]int{}
	for j, c := range columns {
		name := c.name
		for repeat := 1; root.Group[name] != nil; repeat++ { // as pandas tells them apart
			name = c.name + "." + strconv.Itoa(repeat)
		}
		root.Group[name], places[name] = parquet.Optional(parquet.Leaf(c.kind)), j
	}
	root.fields = root.Group.Fields()
	slices.SortFunc(root.fields, func(a, b parquet.Field) int { return places[a.Name()] - places[b.Name()] })
	pageBytes := min(max(8<<20/len(columns), 2<<10), parquet.DefaultPageBufferSize) // each column has one page open
	writer := parquet.NewWriter(to, parquet.NewSchema("result", root), parquet.Compression(&parquet.Snappy),
		parquet.DefaultEncoding(&parquet.Plain), parquet.PageBufferSize(pageBytes), parquet.ColumnPageBuffers(parquet.NewChunkBufferPool(4<<10)))
	return &parquetFile{Writer: writer, groupRows: max(minGroupRows, groupCells/len(columns))}
}

// orderedGroup keeps the order of its fields, where a parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func (f *parquetFile) append(rows int, columns []column) error {
	const batchRows = 1 << 12
	for lo := 0; lo < rows; {
		hi := min(rows, lo+batchRows, lo+f.groupRows-f.held)
		for j, writer := range f.ColumnWriters() {
			f.values = f.values[:0]
			for i := lo; i < hi; i++ {
				value, defined := columns[j].cell(i), 1
				if value.IsNull() {
					defined = 0
				}
				f.values = append(f.values, value.Level(0, defined, j))
			}
			if _, err := writer.WriteRowValues(f.values); err != nil {
				return err
			}
		}
		f.held += hi - lo
		lo = hi
		if f.held == f.groupRows {
			f.held = 0
			if err := f.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}
