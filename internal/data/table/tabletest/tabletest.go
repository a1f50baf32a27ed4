// Package tabletest holds the helpers and examples that the tests of all formats share.
package tabletest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/data/table/blocks"
	"github.com/concord/concord/internal/data/table/npy"
)

const (
	ARFFText   = "% c\n@RELATION r\n@attribute 'the id' string\n@attribute x NUMERIC\n@attribute k{1,2}\n@data\n'a\\'s',1.5,1\n% c\n\"b, c\",?,2\n"
	GCTText    = "#1.2\n2\t2\nNAME\tDescription\ts1\ts2\ng1\tna\t1\t2\n#g2\tna\t3\t\n"
	GCT13Text  = "#1.3\n1\t2\t1\t1\nid\tsymbol\ts1\ts2\ndose\tna\tlow\thigh\n7\tA\t1\t2\n"
	SeriesText = "!Series_title\t\"t\"\n!Sample_characteristics_ch1\t\"sex: f\"\t\"age: 3\"\n!series_matrix_table_begin\n" +
		"\"ID_REF\"\t\"G1\"\t\"G2\"\n17\t1\tnull\n!series_matrix_table_end\n"
	MarketText = "%%MatrixMarket matrix coordinate real general\n% c\n3 2 4\n2 2 5\n1 1 1.5\n2 1 2\n2 2 1\n"
	PhylipText = " 3\na\nb 1.5\nc\t2 3"
	JSONText   = `{"id":"a","v":[1,2.5],"m":{"x":3,"ok":true}}` + "\n\n" + `{"v":[NaN,4],"id":"b \"c\"","m":{"x":null}}`
)

func CheckChunk(t *testing.T, schema *dataset.Schema, c *dataset.Chunk) {
	t.Helper()
	numbers, texts := schema.Widths()
	if c.Rows < 1 || len(c.Texts) != texts || len(c.IDs) != 0 && len(c.IDs) != c.Rows ||
		c.Sparse == nil && len(c.Float32)+len(c.Float64) != c.Rows*numbers ||
		slices.ContainsFunc(c.Texts, func(cells []string) bool { return len(cells) != c.Rows }) {
		t.Fatalf("the chunk %+v does not fit the schema %+v", c, schema)
	}
	row := make([]float64, numbers)
	c.Numbers(row, c.Rows-1)
	if slices.ContainsFunc(row, func(value float64) bool { return math.IsInf(value, 0) }) {
		t.Fatalf("%v is infinite", row)
	}
	all := append(slices.Concat(c.Texts...), c.IDs...)
	for _, column := range schema.Columns {
		all = append(all, column.Name)
	}
	if !utf8.ValidString(strings.Join(append(all, schema.IDName), " ")) {
		t.Fatalf("%q is not UTF-8", all)
	}
}

func NPY(dtype, order, shape string, values any) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", dtype, order, shape)
	data := binary.LittleEndian.AppendUint16([]byte(npy.Magic+"\x01\x00"), uint16(len(header)))
	var byteOrder binary.ByteOrder = binary.LittleEndian
	if dtype[0] == '>' {
		byteOrder = binary.BigEndian
	}
	data, err := binary.Append(append(data, header...), byteOrder, values)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// Blocks returns a table in blocks, each of which Block has made.
func Blocks(kinds, names string, parts ...string) string {
	return blocks.Magic + sized(kinds, names) + strings.Join(parts, "") + Block(0, 0)
}

func Block(rows, layout uint32, arrays ...any) string {
	return string(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, rows), layout)) + sized(arrays...)
}

// sized writes each string or slice of numbers after its size.
func sized(arrays ...any) string {
	var data []byte
	for _, array := range arrays {
		if text, ok := array.(string); ok {
			array = []byte(text)
		}
		var err error
		if data, err = binary.Append(binary.LittleEndian.AppendUint32(data, uint32(binary.Size(array))), binary.LittleEndian, array); err != nil {
			panic(err)
		}
	}
	return string(data)
}

func ParquetFile[T any](t *testing.T, rows []T, options ...parquet.WriterOption) string {
	t.Helper()
	var buffer bytes.Buffer
	if err := parquet.Write(&buffer, rows, options...); err != nil {
		t.Fatal(err)
	}
	return buffer.String()
}

func Read(options table.Options, paths ...string) (*dataset.Schema, *dataset.Chunk, error) {
	opened, err := table.Open(paths, options)
	if err != nil {
		return nil, nil, err
	}
	all, err := table.ReadAll(opened)
	return opened.Schema(), all, errors.Join(err, opened.Close())
}

func MustRead(t *testing.T, options table.Options, paths ...string) (*dataset.Schema, *dataset.Chunk) {
	t.Helper()
	schema, all, err := Read(options, paths...)
	if err != nil {
		t.Fatal(err)
	}
	return schema, all
}

// shown reads a table and writes it as "names / row / row", with ids before a
// colon, text in quotes and _ for a column without a name.
func shown(options table.Options, paths ...string) (string, error) {
	schema, all, err := Read(options, paths...)
	if err != nil {
		return "", err
	}
	var words []string
	for _, column := range schema.Columns {
		if column.Name == "" {
			column.Name = "_"
		}
		words = append(words, column.Name)
	}
	numbers := all.Float64
	for i := range all.Rows {
		words = append(words, "/")
		if len(all.IDs) > 0 {
			words = append(words, all.IDs[i]+":")
		}
		texts := all.Texts
		for _, column := range schema.Columns {
			if column.Text {
				words, texts = append(words, "'"+texts[0][i]+"'"), texts[1:]
			} else {
				words, numbers = append(words, fmt.Sprint(numbers[0])), numbers[1:]
			}
		}
	}
	return strings.Join(words, " "), nil
}

// Example is a name, a file's content and either how it is shown or, after "!", part of the error.
type Example [3]string

func Check(t *testing.T, options table.Options, examples []Example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e[0], func(t *testing.T) {
			options.Stdin = strings.NewReader(e[1])
			Expect(t, e[2], options, "-")
		})
	}
}

func Expect(t *testing.T, want string, options table.Options, paths ...string) {
	t.Helper()
	got, err := shown(options, paths...)
	if message, refused := strings.CutPrefix(want, "!"); refused {
		if !fault.IsInput(err) || !strings.Contains(err.Error(), message) {
			t.Errorf("got %q and error %v, want an input error with %q", got, err, message)
		}
	} else if got != want {
		t.Errorf("got %q and error %v, want %q", got, err, want)
	}
}

// Folder writes files, given as name and content in turn, and returns where they are.
func Folder(t *testing.T, files ...string) string {
	t.Helper()
	root := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(root, files[i])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(files[i+1]), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func File(t *testing.T, name, content string) string {
	t.Helper()
	return filepath.Join(Folder(t, name, content), name)
}
