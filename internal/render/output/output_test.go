package output

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/testenv"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

type chunk = concordv1.ResultChunk

func labels(l *concordv1.Labels) *chunk {
	return &chunk{Content: &concordv1.ResultChunk_Labels{Labels: l}}
}

func numbers(values []float32, shape ...int64) *chunk {
	return &chunk{Content: &concordv1.ResultChunk_Numbers{Numbers: &concordv1.Numbers{Shape: shape, Float32S: packed.Bytes(values)}}}
}

func merge(left, right int32, height float64, size int32) *chunk {
	merges := &concordv1.Merges{Left: []int32{left}, Right: []int32{right}, Heights: []float64{height}, Sizes: []int32{size}}
	return &chunk{Content: &concordv1.ResultChunk_Merges{Merges: merges}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func encode(t *testing.T, path string, chunks ...*chunk) string {
	t.Helper()
	var text bytes.Buffer
	encoder := NewEncoder(&text, path)
	for _, c := range chunks {
		must(t, encoder.Encode(t.Context(), c))
	}
	must(t, encoder.Finish())
	return text.String()
}

func TestCSV(t *testing.T) {
	for want, chunks := range map[string][]*chunk{
		"id,cluster,confidence\n1,2,0.1\n2,,\n3,1,1\n": {
			labels(&concordv1.Labels{Clusters: []int32{2, 0}, Confidences: []float32{0.1, 0}}),
			labels(&concordv1.Labels{Clusters: []int32{1}, Confidences: []float32{1}}),
		},
		"id,cluster\n007,1\n-5,\n":                         {labels(&concordv1.Labels{Ids: []string{"007", "-5"}, Clusters: []int32{1, 0}})},
		"left,right,height,size\n0,1,0.5,2\n2,3,1e+20,3\n": {merge(0, 1, 0.5, 2), merge(2, 3, 1e20, 3)},
		"1,2,3\n4,5,6.5\n":                                 {numbers([]float32{1, 2, 3, 4}, 2, 3), numbers([]float32{5, 6.5}, 2, 3)},
		"1\n1234567\n":                                     {numbers([]float32{1, 1234567}, 2)},
	} {
		if got := encode(t, "", chunks...); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLongOutputKeepsItsOrder(t *testing.T) {
	clusters, want := make([]int32, 50_000), bytes.NewBufferString("id,cluster\n")
	for i := range 2 * len(clusters) {
		clusters[i%len(clusters)] = int32(i%len(clusters) + 7)
		fmt.Fprintf(want, "%d,%d\n", i+1, i%len(clusters)+7)
	}
	half := labels(&concordv1.Labels{Clusters: clusters})
	if encode(t, "", half, half) != want.String() {
		t.Error("the rows differ")
	}
}

func TestNumbersReadBackExactly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		value := math.Ldexp(float64(rng.Int64N(1<<rng.IntN(54))), rng.IntN(140)-100)
		if back, _ := strconv.ParseFloat(string(AppendNumber(nil, value, 64)), 64); back != value {
			t.Fatalf("%v came back as %v", value, back)
		}
	}
}

func TestIdsStayText(t *testing.T) {
	check := func(id, want string) {
		row, err := csv.NewReader(bytes.NewReader(append(new(CSV).appendText(nil, id), ",1"...))).Read()
		if err != nil || row[0] != want {
			t.Errorf("%q reads back as %q (%v), want %q", id, row, err, want)
		}
	}
	for _, id := range []string{"P01", "007", "-5", "+1.5e-3", "-", "", "a=b", "a,b", `say "hi"`, "two\nlines", "AAAC-1", "é", "-L0QRbjozU6p", "-a_b.c-1", "-inf"} {
		check(id, id)
	}
	for _, id := range []string{"=1+1", "@SUM(A1)", "-2+3", "+cmd|' /C calc'!A0", "\t=1", " =1", "+inf", "=E1", "-A(1)", "-a!b", `=A("x",1)`} {
		check(id, "'"+id)
	}
	if got := string(new(CSV).appendText(nil, "a;=1")); got != `"a;=1"` {
		t.Errorf("a semicolon is left bare: %s", got)
	}
}

func TestNumPyLoadsWhatWeWrite(t *testing.T) {
	python, dir := testenv.Python(t, "numpy"), t.TempDir()
	args := []string{"-c", "import sys, numpy\nfor a in map(numpy.load, sys.argv[1:]): print(a.dtype, a.tolist())"}
	for i, chunks := range [][]*chunk{
		{numbers([]float32{1, 2, 3}, 2, 2), numbers([]float32{4}, 2, 2)},
		{merge(0, 1, 0.5, 2), merge(2, 3, 1, 3)},
		{labels(&concordv1.Labels{Clusters: []int32{2, 1}})},
		nil,
	} {
		path := filepath.Join(dir, fmt.Sprint(i, ".npy"))
		must(t, os.WriteFile(path, []byte(encode(t, path, chunks...)), 0o600))
		args = append(args, path)
	}
	got, err := exec.CommandContext(t.Context(), python, args...).CombinedOutput()
	want := "float32 [[1.0, 2.0], [3.0, 4.0]]\nfloat64 [[0.0, 1.0, 0.5, 2.0], [2.0, 3.0, 1.0, 3.0]]\nint32 [2, 1]\nfloat64 []\n"
	if err != nil || string(got) != want {
		t.Errorf("got %s (%v)", got, err)
	}
}

func text(name, content string, err error) File {
	return File{name, func(to io.Writer) error { _, _ = io.WriteString(to, content); return err }}
}

// contents lists a directory as name=content, without its manifest.
func contents(t *testing.T, dir string) string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	var files []string
	for _, entry := range entries {
		if content, _ := os.ReadFile(filepath.Join(dir, entry.Name())); entry.Name() != manifest {
			files = append(files, entry.Name()+"="+string(content))
		}
	}
	return strings.Join(files, " ")
}

func TestADirectoryLosesOnlyItsEarlierResult(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "out")
	must(t, CheckDirectory(dir, nil))
	must(t, WriteDirectory(dir, []File{text("labels.csv", "old", nil), text("tree.csv", "old", nil)}))
	must(t, os.WriteFile(filepath.Join(dir, "mine.csv"), []byte("mine"), 0o600))

	for name, files := range map[string][]File{
		"a failed write":  {text("labels.csv", "new", nil), text("tree.csv", "half", io.ErrShortWrite)},
		"the user's file": {text("labels.csv", "new", nil), text("mine.csv", "new", nil)},
		"a path":          {text("../escape", "new", nil)},
	} {
		if err := WriteDirectory(dir, files); err == nil || contents(t, dir) != "labels.csv=old mine.csv=mine tree.csv=old" {
			t.Errorf("%s: error %v, left %s", name, err, contents(t, dir))
		}
	}
	if err := CheckDirectory(dir, []string{filepath.Join(dir, "tree.csv")}); !fault.IsInput(err) {
		t.Errorf("an input would be replaced: %v", err)
	}
	must(t, WriteDirectory(dir, []File{text("labels.csv", "new", nil)}))
	if got := contents(t, dir); got != "labels.csv=new mine.csv=mine" {
		t.Errorf("left %s", got)
	}
}

func TestAFailedWriteNamesTheFileThatWasAskedFor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "labels.csv")
	err := WriteFile(path, 0o600, func(to io.Writer) error {
		_, err := to.(io.Reader).Read(make([]byte, 1)) // which the file refuses
		return err
	})
	if err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
}

func TestAFailedWriteKeepsTheFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a")
	must(t, WriteFile(path, 0o600, text("", "old", nil).Write))
	if err := WriteFile(path, 0o600, text("", "half", io.ErrShortWrite).Write); !errors.Is(err, io.ErrShortWrite) || contents(t, dir) != "a=old" {
		t.Errorf("error %v, left %s", err, contents(t, dir))
	}
}

func TestWhatAKilledCommandLeftIsRemovedAfterADay(t *testing.T) {
	dir := t.TempDir()
	for name, age := range map[string]time.Duration{partialPrefix + "old": 25 * time.Hour, partialPrefix + "busy": time.Hour, "mine": 25 * time.Hour} {
		must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		must(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Now().Add(-age)))
	}
	must(t, WriteFile(filepath.Join(dir, "a"), 0o600, text("", "new", nil).Write))
	if got := contents(t, dir); got != partialPrefix+"busy= a=new mine=" {
		t.Errorf("left %s", got)
	}
}
