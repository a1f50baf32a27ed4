package table_test

import (
	"math"
	"slices"
	"testing"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/data/table/scan"
	"github.com/concord/concord/internal/data/table/tabletest"
	"github.com/concord/concord/internal/testenv"
)

// The shapes and sums were checked with pandas, SciPy and h5py.
func TestPublicFiles(t *testing.T) {
	for _, c := range []struct {
		file                 string
		options              table.Options
		rows, numbers, texts int
		missing              int
		sum                  float64
		firstID, holds       string
	}{
		{"college_write_csv.csv", table.Options{}, 777, 17, 1, 0, 28781654.7, "Abilene Christian University", ""},
		{"pbmc_raw_write_table.txt", table.Options{}, 230, 80, 0, 0, 19633, "MS4A1", ""},
		{"pbmc_raw_write_table.txt", table.Options{Transpose: true}, 80, 230, 0, 0, 19633, "ATGCCAGAACGACT", ""},
		{"leukemia_genes_by_samples.tsv", table.Options{}, 500, 48, 1, 0, 36305643.4, "1000_at", ""},
		{"leukemia_genes_by_samples.tsv", table.Options{Transpose: true}, 48, 500, 0, 0, 36305643.4, "ALL_1", ""},
		{"leukemia.gct", table.Options{}, 48, 500, 0, 0, 39310711.7, "ALL_1", ""},
		{"leukemia.gct", table.Options{Transpose: true}, 500, 48, 1, 0, 39310711.7, "AFFX-MurIL2_at", ""},
		{"leukemia.cls", table.Options{}, 48, 0, 1, 0, 0, "", ""},
		{"GSE42872_series_matrix.txt", table.Options{}, 6, 1000, 4, 0, 49177.8282, "GSM1052615", ""},
		{"tenx_v3", table.Options{}, 1107, 507, 0, 0, 41549, "AAACCCAAGGAGAGTA-1", "counts"},
		{"penguins.parquet", table.Options{}, 342, 4, 3, 9, 1526600, "", ""},
		{"iris.arff", table.Options{}, 150, 4, 1, 0, 2078.2, "", ""},
		{"labor.arff", table.Options{}, 57, 8, 9, 326, 3321.4, "", ""},
		{"primates_lower.dist", table.Options{}, 14, 14, 0, 0, 2 * 103.5723, "Mouse", "distances"},
		{"datasets.xlsx", table.Options{}, 32, 11, 0, 0, 13942.202, "", ""},
		{"datasets.xlsx", table.Options{Sheet: "chickwts"}, 71, 1, 1, 0, 18553, "", ""},
		{"datasets.xlsx", table.Options{Sheet: "3"}, 1000, 5, 0, 0, 508228.67, "", ""},
		{"protein_semicolon.csv", table.Options{}, 25, 9, 0, 0, 2144.7, "Albania", ""},
		{"penguins.csv", table.Options{}, 344, 5, 3, 19, 2217362, "", ""},
		{"penguins_raw.csv", table.Options{}, 344, 7, 10, 336, 1542703.8535, "", ""},
		{"krumsiek11.dat", table.Options{}, 640, 12, 0, 0, 2016.5208 + 4*159*80, "", ""},
		{"mtcars_commented.tsv", table.Options{}, 32, 11, 0, 0, 13942.202, "Mazda RX4", ""},
		{"moving_pictures_dm.tsv", table.Options{}, 33, 33, 0, 0, 720.5658, "L1S105", ""},
		{"moving_pictures_metadata.tsv", table.Options{Labels: true}, 34, 0, 10, 0, 0, "L1S8", ""},
	} {
		t.Run(c.file, func(t *testing.T) {
			schema, all := tabletest.MustRead(t, c.options, testenv.Data(t, "wild", c.file))
			numbers, texts := schema.Widths()
			if all.Rows != c.rows || numbers != c.numbers || texts != c.texts || schema.Holds != c.holds {
				t.Errorf("read %d rows, %d numeric and %d text columns, holding %q", all.Rows, numbers, texts, schema.Holds)
			}
			sum, missing := 0.0, 0
			for _, value := range all.Float64 {
				if math.IsNaN(value) {
					missing++
				} else {
					sum += value
				}
			}
			for _, cells := range all.Texts {
				missing += len(cells) - scan.CountFilled(cells)
			}
			if missing != c.missing || math.Abs(sum-c.sum) > 1e-4 {
				t.Errorf("%d cells are missing and the rest sum to %f", missing, sum)
			}
			if id := append(all.IDs, "")[0]; id != c.firstID {
				t.Errorf("the first id is %q", id)
			}
		})
	}
}

func TestPublicFilesThatAreRefused(t *testing.T) {
	for name, want := range map[string]string{
		"GSE99709_series_matrix.txt.gz": "!12 samples but no values",
		"tcells.h5ad":                   "!Python client",
		"pbmc3k_100_legacy.h5ad":        "!Python client",
	} {
		tabletest.Expect(t, want, table.Options{}, testenv.Data(t, "wild", name))
	}
}

func TestPublicAnnotations(t *testing.T) {
	for _, c := range []struct {
		file, sheet, column string
		classes             int
		first               string
	}{
		{"moving_pictures_dm.tsv", "moving_pictures_metadata.tsv", "BodySite", 4, "gut"},
		{"leukemia.gct", "leukemia.cls", "class", 2, "ALL"},
	} {
		sheet := testenv.Data(t, "wild", c.sheet)
		schema, all := tabletest.MustRead(t, table.Options{Annotations: sheet}, testenv.Data(t, "wild", c.file))
		numbers, _ := schema.Widths()
		cells := all.Texts[slices.Index(schema.Columns, dataset.Column{Name: c.column, Text: true, Annotation: true})-numbers]
		if counts := scan.Tally(cells); cells[0] != c.first || len(counts) != c.classes || counts[""] > 0 {
			t.Errorf("%s: %s is %q", c.sheet, c.column, cells)
		}
	}
}
