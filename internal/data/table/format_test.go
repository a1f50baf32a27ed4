package table_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/data/table/tabletest"
)

func TestFormats(t *testing.T) {
	const square = "a b c / a: 0 1.5 2 / b: 1.5 0 3 / c: 2 3 0"
	const banner = "%%MatrixMarket matrix "
	tabletest.Check(t, table.Options{}, []tabletest.Example{
		{"ARFF", tabletest.ARFFText, "x k / a's: 1.5 '1' / b, c: NaN '2'"},
		{"ARFF with a word", tabletest.ARFFText + "c,oops,1\n", `!row 10, column 2 ("x")`},
		{"sparse ARFF", "@relation r\n@attribute x real\n@data\n{0 1}\n", "!sparse ARFF"},
		{"GCT", tabletest.GCTText, "g1 #g2 / s1: 1 3 / s2: 2 NaN"},
		{"GCT 1.3", tabletest.GCT13Text, "7 dose / s1: 1 'low' / s2: 2 'high'"},
		{"GCT cut short", "#1.2\n2000000000\t1\nNAME\tDescription\ts1\ng1\tna\t1\n", "!declares 2000000000 rows, but has 1"},
		{"GEO", tabletest.SeriesText, "17 sex age / G1: 1 'f' '' / G2: NaN '' '3'"},
		{"GEO with two channels", "!Series_title\tt\n!Sample_source_name_ch1\tliver\n!Sample_characteristics_ch1\tsex: f\n!Sample_characteristics_ch1\told\n" +
			"!Sample_characteristics_ch1\till\n!Sample_source_name_ch2\tpool\n!Sample_characteristics_ch2\tsex: m\n!series_matrix_table_begin\nID_REF\tG1\n17\t1\n",
			"17 source_name sex characteristics source_name_ch2 sex_ch2 / G1: 1 'liver' 'f' 'old; ill' 'pool' 'm'"},
		{"JSON Lines with asides", "// saved today\n```jsonl\n{\"x\":1}\n# more\n{\"x\":2}\n```\n", "x / 1 / 2"},
		{"a JSON array with asides", "// saved today\n```json\n[\n{\"x\":1},\n{\"x\":2}\n]\n```\n", "x / 1 / 2"},
		{"two JSON arrays", "[{\"x\":1}]\n[{\"x\":2}]\n", "!not part of one JSON array"},
		{"Python's NaN", `{"x":NaN,"y":2,"t":"a \"NaN"}` + "\n" + `{"x":1,"y":3,"t":"a \"NaN"}`, `x y t / NaN 2 'a "NaN' / 1 3 'a "NaN'`},
		{"Python's Infinity", `{"x":-Infinity,"y":2}` + "\n" + `{"x":1,"y":3}`, `!row 1, column 1 ("x"): the value is infinite`},
		{"JSON has no totals", `[{"id":"a","x":1},{"id":"b","x":2},{"id":"Total","x":3}]`, "x / a: 1 / b: 2 / Total: 3"},
		{"JSON with sparse vectors", `{"v":{"size":9,"indices":[1,4],"values":[2,3]}}` + "\n" + `{"v":{"size":9,"indices":[1],"values":[2]}}`, `!"v" holds sparse vectors`},
		{"Matrix Market", tabletest.MarketText, "_ _ / 1.5 0 / 2 6 / 0 0"},
		{"symmetric pattern", banner + "coordinate pattern symmetric\n2 2 1\n2 1\n", "_ _ / 0 1 / 1 0"},
		{"dense Matrix Market", banner + "array real general\n2 2\n1\n2\n3\n4\n", "_ _ / 1 3 / 2 4"},
		{"entries out of order", banner + "coordinate integer general\n2 3 5\n1 3 1\n1 1 2\n2 2 0\n1 3 4\n2 1 7\n", "_ _ _ / 2 0 5 / 7 0 0"},
		{"entries cut short", banner + "coordinate real general\n2 2 2\n1 1 1\n", "!declares 2 values, but has 1"},
		{"entry outside", banner + "coordinate real general\n2 2 1\n3 1 1\n", "!outside the 2 × 2 matrix"},
		{"entries missing", banner + "coordinate real general\n2 2 2000000000\n1 1 1\n", "!declares 2000000000 values, but has 1"},
		{"huge and empty", banner + "coordinate real general\n40000000 2 1\n1 1 1\n", "!the limits are"},
		{"lower triangle", tabletest.PhylipText, square},
		{"lower triangle and diagonal", "3\na 0\nb 1.5 0\nc 2 3 0\n", square},
		{"upper triangle", "3\na 1.5 2\nb 3\nc\n", square},
		{"wrapped square", "3\na 0 1.5\n  2\nb 1.5 0\n  3\nc 2 3\n  0\n", square},
		{"names with blanks", "2\nSquir Monk 0 1.5\nstrain 12 1.5 0\n", "Squir Monk strain 12 / Squir Monk: 0 1.5 / strain 12: 1.5 0"},
		{"taxa missing", "400000\na\nb 1\n", "!declares 400000 taxa, but has 2"},
		{"distance missing", "3\na\nb 1.5\nc 2.5\n", "!row 4 has 1 number after its name, where 2 belong"},
		{"JSON Lines", tabletest.JSONText, `v_1 v_2 m.x m.ok / a: 1 2.5 3 'true' / b "c": NaN 4 NaN ''`},
		{"JSON vectors", "[1, 2]\n[3, null]\n", "_ _ / 1 2 / 3 NaN"},
		{"JSON array", "[\n {\"x\": 1, \"v\": [\n  2,\n  3\n ]},\n {\"x\": 4}\n]\n", "x v_1 v_2 / 1 2 3 / 4 NaN NaN"},
		{"JSON array of arrays", "[[1,2],[3,4]]", "_ _ / 1 2 / 3 4"},
		{"JSON array cut short", "[[1,2],[3,4]", "!not part of one JSON array"},
		{"JSON cut short", "{\"x\":1}\n{\"x\":2", "!row 2 is not one whole JSON value"},
		{"a list among JSON objects", "{\"x\":1}\n[]\n{\"x\":2}\n", "!row 2 is not a JSON object"},
		{"a word among JSON objects", "{\"x\":1}\n{\"x\":2}\n\"ping\"\n", "!row 3 is not a JSON object"},
		{"an empty JSON vector", "[1, 2]\n[]\n[3, 4]\n", "_ _ / 1 2 / NaN NaN / 3 4"},
		{"ragged JSON", "{\"v\":[1,2]}\n{\"v\":[3]}\n", `!row 2 has 1 value in "v", but earlier rows have 2`},
		{"JSON with a word", "{\"x\":1}\n{\"x\":\"oops\"}\n{\"x\":2}\n", `!row 2, column 1 ("x")`},
		{"a gene named like Parquet", "PAR1,PAR2\n1,2\n", "PAR1 PAR2 / 1 2"},
		{"old workbook", "\xd0\xcf\x11\xe0\xa1\xb1", "!save it as .xlsx"},
	})
	tabletest.Check(t, table.Options{Format: "cls"}, []tabletest.Example{{"classes", "3 2 1\n# ALL AML\n0 0 1\n", "class / 'ALL' / 'ALL' / 'AML'"}})
	tabletest.Check(t, table.Options{Format: "docx"}, []tabletest.Example{{"unknown", "1\n", "!--format must be one of"}})
}

func TestShards(t *testing.T) {
	root := tabletest.Folder(t, "part-9.csv", "id,x,k\na,1,u\n", "part-10.csv", "id,x,k\nb,2,\n", "part-1.csv", "id,x,k\n",
		"part-11.csv", "id,x,k\n3,3,7\n", "_SUCCESS", "", ".part-9.csv", "junk", "README.txt", "junk", "old/part.csv", "junk")
	tabletest.Expect(t, "x k / a: 1 'u' / b: 2 '' / 3: 3 '7'", table.Options{}, root)
	first := tabletest.File(t, "a.csv", "x,y\n1,2\n")
	tabletest.Expect(t, `!it has column "y" in place of "x"`, table.Options{}, first, tabletest.File(t, "b.csv", "y,x\n1,2\n"))
	tabletest.Expect(t, "!it has 3 columns, not 2", table.Options{}, first, tabletest.File(t, "b.csv", "x,y,z\n1,2,3\n"))
	tabletest.Expect(t, "!b.csv: row 2, column 2", table.Options{}, first, tabletest.File(t, "b.csv", "x,y\n1,oops\n"))
	tabletest.Expect(t, "!absent.csv: no such file", table.Options{}, first, "absent.csv")
	tabletest.Expect(t, "!holds no table", table.Options{}, t.TempDir())
}

func TestTheOrderOfAFolder(t *testing.T) {
	for _, names := range [][]string{
		{"city=Amsterdam/p.csv", "city=Berlin/p.csv", "city=Rome/p.csv"},
		{"m=1/part-10.csv", "m=1/part-2.csv", "m=10/part-0.csv", "m=2/part-0.csv"}, // as pyarrow reads them
		{"april.csv", "february.csv", "may.csv"},
		{"p9-c0.csv", "p10-c0.csv", "p100-c0.csv"},
		{"10b5c0de-0.csv", "9a1f00d2-0.csv"},
	} {
		var files []string
		want := "x"
		for i, name := range names {
			files, want = append(files, name, fmt.Sprintf("x\n%d\n", i)), fmt.Sprint(want, " / ", i)
		}
		tabletest.Expect(t, want, table.Options{}, tabletest.Folder(t, files...))
	}
}

func TestVersionedTablesAreRefused(t *testing.T) {
	delta := tabletest.Folder(t, "day=1/0.csv", "x\n1\n", "_delta_log/0.json", "{}")
	tabletest.Expect(t, "!a Delta Lake table", table.Options{}, delta)
	tabletest.Expect(t, "!a Delta Lake table", table.Options{}, filepath.Join(delta, "day=1"))
	tabletest.Expect(t, "!a Hudi table", table.Options{}, tabletest.Folder(t, "0.csv", "x\n1\n", ".hoodie/hoodie.properties", ""))
	tabletest.Expect(t, "!an Iceberg table", table.Options{}, filepath.Join(tabletest.Folder(t, "data/0.csv", "x\n1\n", "metadata/v1.metadata.json", "{}"), "data"))
}

func TestMissingNumbersCompareAsNumbers(t *testing.T) {
	tabletest.Check(t, table.Options{Missing: []string{"-999", "0.1"}}, []tabletest.Example{
		{"text", "x,k\n-999.0,a\n-9.99e2,a\n0.10,a\n-99,-999.0\n", "x k / NaN 'a' / NaN 'a' / NaN 'a' / -99 ''"},
		{"decimal commas", "x;y\n-999,00;0,1\n1,5;2\n", "x y / NaN NaN / 1.5 2"},
		{"NumPy", tabletest.NPY("<f4", "False", "(3,)", []float32{-999, 0.1, 2}), "_ / NaN / NaN / 2"},
		{"Parquet", tabletest.ParquetFile(t, []struct{ X int32 }{{-999}, {2}}), "X / NaN / 2"},
		{"sparse", "%%MatrixMarket matrix coordinate real general\n2 1 1\n1 1 -999\n", "_ / NaN / 0"},
	})
}

func TestOnlyTheSamplesOfACountTableAreItems(t *testing.T) {
	const counts = "# Program:featureCounts v2.0.1\nGeneid\tChr\tStart\tEnd\tStrand\tLength\ta.bam\tb.bam\n" +
		"g1\t1\t100\t200\t+\t101\t5\t6\ng2\t1;1\t300;500\t400;600\t-;-\t202\t7\t8\ng3\tX\t700\t800\t-\t101\t0\t9\n"
	tabletest.Check(t, table.Options{Transpose: true}, []tabletest.Example{
		{"featureCounts", counts, "g1 g2 g3 / a.bam: 5 7 0 / b.bam: 6 8 9"},
		{"peaks", "peak,chrom,start,end,a\np1,1,10,20,3\np2,2,30,40,4\n", "p1 p2 / a: 3 4"},
		{"measurements", "fish,Length,Mass\np,1,2\nq,3,4\n", "p q / Length: 1 3 / Mass: 2 4"},
	})
	tabletest.Check(t, table.Options{Transpose: true, Drop: []string{"length", "a.bam", "g1"}}, []tabletest.Example{{"dropped", counts, "g1 g2 g3 / b.bam: 6 8 9"}})
}

func TestAnnotations(t *testing.T) {
	named, plain := tabletest.File(t, "a.csv", "id,x\n01005,1\n1005,2\nc,3\n"), tabletest.File(t, "b.csv", "x\n1\n2\n")
	for _, c := range []struct{ data, sheet, want string }{
		{named, "site,key\ngut,1005\nskin,01005\nnose,z\n", "x site / 01005: 1 'skin' / 1005: 2 'gut' / c: 3 ''"},
		{named, "key,site\nu,gut\nv,skin\nw,gut\n", `!no column holds the items' ids, such as "01005"`},
		{named, "key,site\nc,gut\nc,skin\n", `!the id "c" has two rows that differ`},
		{named, `"","sex","BT"` + "\n" + `"01005","M","B2"` + "\n" + `"1005","F","T"` + "\n", "x sex BT / 01005: 1 'M' 'B2' / 1005: 2 'F' 'T' / c: 3 '' ''"},
		{plain, "grade,site\n2,gut\n1,skin\n", "x grade site / 1 '2' 'gut' / 2 '1' 'skin'"},
		{plain, "id,cluster\n2,7\n1,8\n", "x cluster / 1 '8' / 2 '7'"},
		{plain, "a\nb\na\n", "!has 3 rows for its 2 items"},
	} {
		tabletest.Expect(t, c.want, table.Options{Annotations: tabletest.File(t, "sheet.csv", c.sheet)}, c.data)
	}
}
