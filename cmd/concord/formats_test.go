package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/testenv"
)

var record = flag.Bool("record", false, "write the fixture of this version's stored formats")

// A fixture is a zip of a data directory, a backup, a model.pb, the items, and answers.json.
// After a format's version changes, add one with
//
//	go test ./cmd/concord -run StoredFormats -record
func TestStoredFormats(t *testing.T) {
	current := fmt.Sprintf("testdata/formats/state%d-model%d.zip", state.Format, wire.ModelFormat)
	if *record {
		recordFixture(t, current)
	}
	paths, _ := filepath.Glob("testdata/formats/*.zip") // the pattern is well formed
	if !slices.Contains(paths, filepath.FromSlash(current)) {
		t.Errorf("%s is missing: run this test with -record", current)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { checkFixture(t, path) })
	}
}

// answer is what a command printed when the fixture was written.
type answer struct {
	Args   []string
	Output string
}

func checkFixture(t *testing.T, path string) {
	dir := t.TempDir()
	archive, err := zip.OpenReader(path)
	noError(t, err)
	defer archive.Close()
	noError(t, os.CopyFS(dir, archive))
	text, err := os.ReadFile(filepath.Join(dir, "answers.json"))
	noError(t, err)
	var answers []answer
	if noError(t, json.Unmarshal(text, &answers)); len(answers) == 0 {
		t.Fatal("the fixture holds no answers")
	}
	for _, data := range []string{"data", "restored"} {
		run, _ := serveFrom(t, dir, data)
		if data == "restored" {
			run("restore", "backup")
		}
		for _, want := range answers {
			if got := run(want.Args...); !sameCells(got, want.Output) {
				t.Errorf("%s: %q prints\n%s\nbut printed\n%s", data, want.Args, got, want.Output)
			}
		}
	}
}

func recordFixture(t *testing.T, path string) {
	dir := t.TempDir()
	items, err := os.ReadFile(testenv.Root("examples/plants.csv"))
	noError(t, err)
	noError(t, os.WriteFile(filepath.Join(dir, "items.csv"), items, 0o600))
	run, stop := serveFrom(t, dir, "data")
	dataset := run("datasets", "upload", "items.csv")
	// Rows of nothing but numbers are stored in a form of their own.
	noError(t, os.WriteFile(filepath.Join(dir, "numbers.csv"), []byte("x,y\n0.5,1.5\n3.5,5.5\n-4.5,13.5\n"), 0o600))
	numbers := run("datasets", "upload", "numbers.csv")
	job := run("cluster", "--dataset", dataset, "-k", "3", "--runs", "12", "--scale", "standard", "--detach")
	result := t.TempDir()
	run("jobs", "result", job, "--out", result)
	noError(t, os.Rename(filepath.Join(result, "model.pb"), filepath.Join(dir, "model.pb")))
	run("stream", "plants", "items.csv", "-k", "3", "--runs", "12")
	var answers []answer
	for _, args := range [][]string{
		{"jobs", "result", job},
		{"predict", job, "--dataset", dataset},
		{"predict", "model.pb", "items.csv"},
		{"pdist", "--dataset", numbers},
		{"streams", "labels", "plants"},
	} {
		answers = append(answers, answer{args, run(args...)})
	}
	run("backup", "backup")
	stop()

	text, err := json.Marshal(answers)
	noError(t, err)
	noError(t, os.WriteFile(filepath.Join(dir, "answers.json"), text, 0o600))
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	noError(t, archive.AddFS(os.DirFS(dir)))
	noError(t, archive.Close())
	noError(t, os.MkdirAll(filepath.Dir(path), 0o750))
	noError(t, os.WriteFile(path, packed.Bytes(), 0o600))
}

// serveFrom starts a server on a data directory in dir. run returns what a command prints there.
func serveFrom(t *testing.T, dir, data string) (run func(args ...string) string, stop func()) {
	address := testenv.FreeAddress(t)
	command := func(args ...string) *exec.Cmd {
		c := exec.CommandContext(t.Context(), "concord", args...)
		c.Dir, c.Stderr = dir, t.Output()
		c.Env = append(os.Environ(), "CONCORD_SERVER="+address, "CONCORD_TOKEN=stored-formats", "CONCORD_CERTS=", "GORACE=atexit_sleep_ms=0")
		return c
	}
	server := command("serve", "--listen", address, "--data", data)
	noError(t, server.Start())
	stop = func() {
		_ = server.Process.Kill() // it may have been stopped already
		_ = server.Wait()
	}
	t.Cleanup(stop)
	return func(args ...string) string {
		output, err := command(args...).Output()
		noError(t, err)
		return strings.TrimSpace(string(output))
	}, stop
}

// sameCells compares CSV, and lets numbers differ as those of another architecture may.
func sameCells(a, b string) bool {
	cells := func(text string) []string { return strings.Split(strings.ReplaceAll(text, "\n", ","), ",") }
	return slices.EqualFunc(cells(a), cells(b), func(a, b string) bool {
		x, xErr := strconv.ParseFloat(a, 64)
		y, yErr := strconv.ParseFloat(b, 64)
		return a == b || xErr == nil && yErr == nil && math.Abs(x-y) < 1e-5
	})
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
