package market_test

import (
	"path/filepath"
	"testing"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/data/table/tabletest"
)

func TestTenX(t *testing.T) {
	root := tabletest.Folder(t, "s_matrix.mtx", tabletest.MarketText, "s_barcodes.tsv", "AA-1\nCC-1\n",
		"s_features.tsv", "E1\tg1\tGene Expression\nE2\tg2\tGene Expression\nE3\tCD3\tAntibody Capture\n")
	tabletest.Expect(t, "g1 g2 CD3 / AA-1: 1.5 2 0 / CC-1: 0 6 0", table.Options{}, root)
	tabletest.Expect(t, "AA-1 CC-1 / g1: 1.5 0 / g2: 2 6 / CD3: 0 0", table.Options{Transpose: true}, filepath.Join(root, "s_matrix.mtx"))
	if schema, _ := tabletest.MustRead(t, table.Options{}, root); schema.Columns[1].Annotation || !schema.Columns[2].Annotation {
		t.Errorf("only the antibody should be an annotation in %v", schema.Columns)
	}
	tabletest.Expect(t, "!barcodes.tsv: the file has 1 line, but the matrix needs 2", table.Options{}, tabletest.Folder(t, "matrix.mtx", tabletest.MarketText, "barcodes.tsv", "AA-1\n"))
}

func TestOnlyWholeNumbersInTenXAreCounts(t *testing.T) {
	for value, want := range map[string]string{"2.0": dataset.Counts, "0.693": "", "-2": ""} {
		root := tabletest.Folder(t, "matrix.mtx", "%%MatrixMarket matrix coordinate real general\n1 2 2\n1 1 3\n1 2 "+value+"\n", "barcodes.tsv", "AA-1\nCC-1\n")
		if schema, _ := tabletest.MustRead(t, table.Options{}, root); schema.Holds != want {
			t.Errorf("with %s it holds %q", value, schema.Holds)
		}
	}
}

func TestSparseDistancesMustListEveryPair(t *testing.T) {
	const banner = "%%MatrixMarket matrix coordinate real symmetric\n"
	tabletest.Check(t, table.Options{Distances: true}, []tabletest.Example{
		{"all", banner + "3 3 3\n2 1 0\n3 1 2\n3 2 2\n", "_ _ _ / 0 0 2 / 0 0 2 / 2 2 0"},
		{"neighbours", banner + "3 3 3\n1 1 0\n3 1 2\n3 2 2\n", "!leaves out some pairs"},
	})
}
