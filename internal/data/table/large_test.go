package table_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/data/table/scan"
	"github.com/concord/concord/internal/data/table/tabletest"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/testenv/must"
)

// Blocks are cut inside no quoted cell, and come back in order.
func TestManyBlocksAgreeWithPlainCSV(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	records := [][]string{{"id", "x", "remark"}}
	var values []float64
	var remarks []string
	for i := range 30_000 {
		values = append(values, random.NormFloat64())
		remarks = append(remarks, "a"+strings.Repeat([]string{"\n1,2", `"`, `,"`, "word"}[random.IntN(4)], random.IntN(40)))
		records = append(records, []string{fmt.Sprint("item", i), fmt.Sprint(values[i]), remarks[i]})
	}
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(records); err != nil || text.Len() < 2*scan.BlockBytes {
		t.Fatal(text.Len(), err)
	}
	_, all := tabletest.MustRead(t, table.Options{Stdin: bytes.NewReader(text.Bytes())}, "-")
	if !slices.Equal(all.Float64, values) || !slices.Equal(all.Texts[0], remarks) || all.IDs[29_999] != "item29999" {
		t.Errorf("read %d rows that differ from those written", all.Rows)
	}
	row := bytes.Count(text.Bytes(), []byte("\n")) + 1
	tabletest.Check(t, table.Options{}, []tabletest.Example{{"late word", text.String() + "z,oops,a\n", fmt.Sprintf("!row %d, column 2", row)}})
}

func TestColumnThatStartsLateIsText(t *testing.T) {
	schema, all := tabletest.MustRead(t, table.Options{Stdin: strings.NewReader("x,remark\n" + strings.Repeat("1234567.5,\n", 30_000) + "2,café\n")}, "-")
	if !schema.Columns[1].Text || all.Texts[0][30_000] != "café" {
		t.Errorf("read as %v", schema.Columns)
	}
}

func TestChunksFitInMessages(t *testing.T) {
	for name, c := range map[string]struct {
		text    string
		options table.Options
		rows    int
	}{
		"zeros":      {strings.Repeat(strings.Repeat("0,", 99)+"0\n", 6000), table.Options{}, 6000},
		"genes":      {strings.Repeat("1,2,3,4,5,6,7,8,9\n", 60_000), table.Options{Transpose: true}, 9},
		"lone line":  {strings.Repeat("1.5 ", scan.MaxColumns+9), table.Options{Vector: true}, scan.MaxColumns + 9},
		"long texts": {strings.Repeat("1,"+strings.Repeat("é", 100_000)+"\n", 30), table.Options{}, 30},
	} {
		c.options.Stdin = strings.NewReader(c.text)
		opened, err := table.Open([]string{"-"}, c.options)
		if err != nil {
			t.Fatal(name, err)
		}
		rows := 0
		err = scan.Each(opened.Next, func(chunk *dataset.Chunk) error {
			if size := proto.Size(wire.EncodeRows(chunk)); size > 2<<20 {
				t.Errorf("%s: a chunk takes %d bytes", name, size)
			}
			rows += chunk.Rows
			return nil
		})
		if err := errors.Join(err, opened.Close()); err != nil || rows != c.rows {
			t.Errorf("%s: read %d rows: %v", name, rows, err)
		}
	}
	tabletest.Check(t, table.Options{}, []tabletest.Example{{"too wide", strings.Repeat("0,", scan.MaxColumns+9) + "0\n", "!the limit is 500000"}})
}

func compressed(kind, text string) string {
	var buffer bytes.Buffer
	var writer io.WriteCloser = gzip.NewWriter(&buffer)
	if kind == "zstd" {
		writer, _ = zstd.NewWriter(&buffer)
	}
	must.Get(io.WriteString(writer, text))
	must.Do(writer.Close())
	return buffer.String()
}

func TestCompression(t *testing.T) {
	for _, kind := range []string{"gzip", "zstd"} {
		data := compressed(kind, "x,y\n1,2\n")
		tabletest.Check(t, table.Options{}, []tabletest.Example{
			{kind, data, "x y / 1 2"},
			{kind + " in two parts", data + compressed(kind, "3,4\n"), "x y / 1 2 / 3 4"},
			{kind + " cut short", data[:len(data)-5], "!damaged or cut short"},
		})
	}
}

func TestBombsAreRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("parses tens of megabytes")
	}
	var workbook bytes.Buffer
	archive := zip.NewWriter(&workbook)
	must.Get(archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: 1 << 30}))
	must.Do(archive.Close())
	for name, bomb := range map[string]string{
		"zstd":     strings.Repeat(compressed("zstd", strings.Repeat("1", 4<<20)), 1000),
		"JSON":     `{"v":[` + strings.Repeat("0,", 9999) + "0]}\n" + strings.Repeat("{}\n", 2000),
		"workbook": workbook.String(),
	} {
		if _, _, err := tabletest.Read(table.Options{Stdin: strings.NewReader(bomb)}, "-"); !errors.Is(err, fault.ErrTooLarge) || !strings.Contains(err.Error(), "unpacks") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
