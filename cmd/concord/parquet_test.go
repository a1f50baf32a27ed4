package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/concord/concord/internal/data/table/tabletest"
)

func TestParquetKeepsTheTypeOfIDs(t *testing.T) {
	type row struct {
		ID string  `parquet:"id"`
		X  float64 `parquet:"x"`
	}
	for _, c := range []struct{ file, content, kind, first string }{
		{"integers.csv", "id,x\n7,0\n-8,1\n", "INT(64,true)", "7"},
		{"none.csv", "x\n0\n1\n", "INT(64,true)", "1"},
		{"hashes.csv", "id,x\n7,0\n18446744073709551615,1\n", "INT(64,false)", "7"},
		{"zeros.csv", "id,x\n007,0\n8,1\n", "STRING", "007"},
		{"formula.csv", "id,x\n=f(),0\n8,1\n", "STRING", "=f()"},
		{"integers.jsonl", `{"id": 7, "x": 0}` + "\n" + `{"id": 8, "x": 1}`, "INT(64,true)", "7"},
		{"strings.jsonl", `{"id": "7", "x": 0}` + "\n" + `{"id": "8", "x": 1}`, "STRING", "7"},
		{"strings.parquet", tabletest.ParquetFile(t, []row{{"7", 0}, {"8", 1}}), "STRING", "7"},
	} {
		path := filepath.Join(t.TempDir(), "labels.parquet")
		data := filepath.Join(tabletest.Folder(t, c.file, c.content), c.file)
		if said, err := exec.CommandContext(t.Context(), "concord", "kmeans", data, "-k", "2", "-o", path).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", c.file, err, said)
		}
		file, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		reader, rows := parquet.NewReader(file), make([]parquet.Row, 1)
		if n, err := reader.ReadRows(rows); n != 1 {
			t.Fatal(err)
		}
		if kind, first := reader.Schema().Fields()[0].Type().String(), rows[0][0].String(); kind != c.kind || first != c.first {
			t.Errorf("%s: the first id is the %s %s, want the %s %s", c.file, kind, first, c.kind, c.first)
		}
		_ = file.Close()
	}
}
