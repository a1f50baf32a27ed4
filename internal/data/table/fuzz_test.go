package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
)

// FuzzOpen checks that any bytes give an input error or a well-formed table.
func FuzzOpen(f *testing.F) {
	for _, seed := range []string{
		"id,x,y\na,1.5,2\n\"b,\"\"\",NA,3e2\n", "Title\n\n# a b\n;x;y;\n;1,5;2;\n", "\"x\" \"y\"\n\"a\" 1 2\n", ",0,1\n0,5,6\n1,7,8\n", "a\nb\n",
		arffText, gctText, gct13Text, seriesText, marketText, phylipText, jsonText, "[[1,2],[3,4]]",
		"v,id,x\n[1 2 3],a,1\n,b,2\n", "| a | b |\n|---|---|\n| 1 | 2 |\n(1 row)\n",
		npy("<f4", "True", "(2, 1)", []float32{1, 2}),
	} {
		f.Add(seed, uint8(0))
	}
	f.Add("2 2 1\n# a b\n0 1\n", uint8(11<<4))
	f.Fuzz(func(t *testing.T, content string, flags uint8) {
		options := Options{Stdin: strings.NewReader(content), Transpose: flags&1 > 0, Labels: flags&2 > 0, Vector: flags&4 > 0, Live: flags&8 > 0}
		if i := int(flags >> 4); 0 < i && i <= len(Formats) {
			options.Format = Formats[i-1]
		}
		table, err := Open([]string{"-"}, options)
		if err == nil {
			defer func() { _ = table.Close() }()
			err = each(table.Next, func(c *dataset.Chunk) error { checkChunk(t, table.Schema(), c); return nil })
		}
		if err != nil && !fault.IsInput(err) {
			t.Fatal(err)
		}
	})
}

func checkChunk(t *testing.T, schema *dataset.Schema, c *dataset.Chunk) {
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

// FuzzCut checks that text is cut only where the parser ends a record, and plainCell against cell.
func FuzzCut(f *testing.F) {
	f.Add("a,\"b\n\"\"c\",d\n5\" x, \"y\n\" z\n\"open\n", uint8(20), false)
	f.Add("\"a, b\",c\n", uint8(9), false)
	f.Fuzz(func(t *testing.T, text string, arrived uint8, blanks bool) {
		d := dialect{delimiter: ','}
		if blanks {
			d.delimiter = ' '
		}
		if plain, end := d.plainCell(text, 0); end > 0 {
			if cell, next, _ := d.cell(text, 0); cleanText(cell) != plain || next != end+1 {
				t.Fatalf("%q is not plainly %q", cell, plain)
			}
		}
		cut, end := d.wholeRecords(text[:min(len(text), int(arrived))]), 0
		for end < cut {
			_, end = d.record(text, end)
		}
		if end != cut {
			t.Fatalf("cut at %d, inside a record that ends at %d", cut, end)
		}
	})
}

// FuzzMarketLines checks the quick way to read an entry against the plain one.
func FuzzMarketLines(f *testing.F) {
	for _, line := range []string{"1 2 3", "12345678 7 87654321", "123456789 1 1", "1 2 123456789", "1 2 -0.5e3\r", "1 2 1e39", "1 2 ", "1  2 3", "1 2 3 4", "1 0 1", "1\xff2 3"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		m := &market{rows: maxRows, cols: maxRows}
		quick, err := m.parse(line+strings.Repeat("\n", 40), 1, true)
		plain, plainErr := m.parse(" "+strings.ReplaceAll(line, "\n", "\n ")+strings.Repeat("\n", 40), 1, true)
		if (err == nil) != (plainErr == nil) || fmt.Sprint(quick) != fmt.Sprint(plain) {
			t.Fatalf("got %v (%v), want %v (%v)", quick, err, plain, plainErr)
		}
	})
}
