package table_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/data/table/scan"
	"github.com/concord/concord/internal/data/table/tabletest"
)

// FuzzOpen checks that any bytes give an input error or a well-formed table.
func FuzzOpen(f *testing.F) {
	for _, seed := range []string{
		"id,x,y\na,1.5,2\n\"b,\"\"\",NA,3e2\n", "Title\n\n# a b\n;x;y;\n;1,5;2;\n", "\"x\" \"y\"\n\"a\" 1 2\n", ",0,1\n0,5,6\n1,7,8\n", "a\nb\n",
		tabletest.ARFFText, tabletest.GCTText, tabletest.GCT13Text, tabletest.SeriesText, tabletest.MarketText, tabletest.PhylipText, tabletest.JSONText, "[[1,2],[3,4]]",
		"v,id,x\n[1 2 3],a,1\n,b,2\n", "| a | b |\n|---|---|\n| 1 | 2 |\n(1 row)\n",
		tabletest.NPY("<f4", "True", "(2, 1)", []float32{1, 2}),
		tabletest.Blocks("nt", "x\x00k\x00", tabletest.Block(1, 1, "a\x00", "u\x00", []float64{1}, "", ""), tabletest.Block(1, 2, "b\x00", "v\x00", []float32{1}, []uint32{0, 1}, []uint32{0})),
	} {
		f.Add(seed, uint8(0))
	}
	f.Add("2 2 1\n# a b\n0 1\n", uint8(1+slices.Index(table.Formats, "cls"))<<4)
	f.Fuzz(func(t *testing.T, content string, flags uint8) {
		options := table.Options{Stdin: strings.NewReader(content), Transpose: flags&1 > 0, Labels: flags&2 > 0, Vector: flags&4 > 0, Live: flags&8 > 0}
		if i := int(flags >> 4); 0 < i && i <= len(table.Formats) {
			options.Format = table.Formats[i-1]
		}
		opened, err := table.Open([]string{"-"}, options)
		if err == nil {
			defer func() { _ = opened.Close() }()
			err = scan.Each(opened.Next, func(c *dataset.Chunk) error { tabletest.CheckChunk(t, opened.Schema(), c); return nil })
		}
		if err != nil && !fault.IsInput(err) {
			t.Fatal(err)
		}
	})
}
