package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/concord/concord/internal/testenv"
)

// summaryOf runs the command, which TestMain has put on the path, and decodes its JSON.
func summaryOf[Summary any](t *testing.T, args ...string) (summary Summary) {
	t.Helper()
	text, err := exec.CommandContext(t.Context(), "concord", append(args, "--json")...).Output()
	if err == nil {
		err = json.Unmarshal(text, &summary)
	}
	if err != nil {
		t.Fatal(args, err)
	}
	return summary
}

func TestRealFilesArePreparedAsPeopleWould(t *testing.T) {
	if testing.Short() {
		t.Skip("it drives other processes")
	}
	for file, want := range map[string]struct {
		features int
		scaled   bool
	}{
		"wild/penguins.csv": {4, true}, "wild/penguins_raw.csv": {6, true}, "wild/college_write_csv.csv": {17, true},
		"wild/mtcars_commented.tsv": {11, true}, "wild/krumsiek11.dat": {11, false}, "wild/iris.arff": {4, false},
		"wild/leukemia.gct": {500, false}, "wild/tenx_v3": {507, false}, "real/optdigits.csv.gz": {64, false},
		"real/pbmc68k_reduced.csv.gz": {50, false},
	} {
		got := summaryOf[struct {
			Features    int
			Preparation struct{ Steps []string }
		}](t, "inspect", testenv.Data(t, file))
		if steps := strings.Join(got.Preparation.Steps, "; "); got.Features != want.features || strings.Contains(steps, "standardised") != want.scaled {
			t.Errorf("%s has %d features: %s", file, got.Features, steps)
		}
	}
}

func TestPenguinsFallIntoTheirSpecies(t *testing.T) {
	if testing.Short() {
		t.Skip("it drives other processes")
	}
	for _, file := range []string{"penguins.csv", "penguins_raw.csv"} {
		data, labels := testenv.Data(t, "wild", file), filepath.Join(t.TempDir(), "labels.csv")
		items := summaryOf[struct{ Items int }](t, "cluster", data, "-k", "3", "-o", labels).Items
		if ari := summaryOf[struct{ ARI float64 }](t, "score", labels, data).ARI; items != 344 || ari < 0.9 {
			t.Errorf("%s: %d items, ARI %.3f", file, items, ari)
		}
	}
}
