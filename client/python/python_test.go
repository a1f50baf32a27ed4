// Package python_test runs the Python client's tests against the command of this tree.
package python_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/concord/concord/internal/testenv"
)

// run returns what Python printed, in a directory and with more variables.
func run(t *testing.T, python, dir string, variables []string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), python, args...)
	command.Dir = dir
	command.Env = append(append(command.Environ(), "CONCORD_SERVER=", "CONCORD_BINARY="+testenv.Concord(t)), variables...)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

func needPython(t *testing.T, modules ...string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("only drives other processes")
	}
	t.Parallel()
	return testenv.Python(t, append(modules, "grpc", "google.protobuf", "numpy")...)
}

func TestPytest(t *testing.T) {
	python := needPython(t, "pytest", "anndata", "pandas", "scipy", "sklearn")
	t.Log(run(t, python, ".", nil, "-m", "pytest", "-q", "-rs", "-p", "no:cacheprovider", "--ignore", scanpyTests))
}

const scanpyTests = "tests/test_scanpy.py"

func TestWithScanpy(t *testing.T) {
	python := needPython(t, "pytest", "scanpy")
	t.Log(run(t, python, ".", []string{"NUMBA_DISABLE_JIT=1"}, "-m", "pytest", "-q", "-p", "no:cacheprovider", scanpyTests)) // compiling would take longer than the tests
}

// install builds a wheel from a copy of this folder in a checkout, and returns its name and where it is installed.
func install(t *testing.T, python, checkout string, variables ...string) (wheel, site string) {
	t.Helper()
	source, wheels, site := filepath.Join(checkout, "client", "python"), t.TempDir(), t.TempDir()
	if err := os.CopyFS(source, os.DirFS(".")); err != nil { // a build leaves files in its source
		t.Fatal(err)
	}
	run(t, python, site, variables, "-m", "pip", "wheel", "--no-index", "--no-build-isolation", "--no-deps", "-w", wheels, source)
	built, _ := filepath.Glob(filepath.Join(wheels, "*.whl"))
	run(t, python, site, nil, append([]string{"-m", "pip", "install", "--no-index", "--no-deps", "--no-compile", "--target", site}, built...)...)
	return filepath.Base(built[0]), site
}

const job = `import concord
print(concord.__file__, concord.ConsensusClustering(2).fit_predict([[0, 0], [0, 1], [1, 0], [1, 1], [9, 9], [9, 8], [8, 9]]))`

func checkJob(t *testing.T, python, site, path string) {
	t.Helper()
	got := run(t, python, t.TempDir(), []string{"PYTHONPATH=" + site, "PATH=" + path, "CONCORD_BINARY="}, "-W", "ignore", "-c", job)
	if want := filepath.Join(site, "concord", "__init__.py") + " [0 0 0 0 1 1 1]"; strings.TrimSpace(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAWheelNeedsNothingOnPath(t *testing.T) {
	python := needPython(t, "pip", "setuptools")
	wheel, site := install(t, python, t.TempDir(), "CONCORD_PROGRAM="+testenv.Concord(t))
	if strings.HasSuffix(wheel, "-any.whl") {
		t.Errorf("%s holds a program, and names no platform", wheel)
	}
	checkJob(t, python, site, t.TempDir())
	for _, file := range []string{"py.typed", "v1/spec_pb2.pyi"} {
		if _, err := os.Stat(filepath.Join(site, "concord", file)); err != nil {
			t.Error(err)
		}
	}
}

func TestAWheelIsGivenTheProgramOfItsCheckout(t *testing.T) {
	python, checkout := needPython(t, "pip", "setuptools"), t.TempDir()
	// A stand-in, for the real program would be compiled anew with a release's flags.
	err := os.CopyFS(checkout, fstest.MapFS{
		"go.mod":              {Data: []byte("module example\n")},
		"cmd/concord/main.go": {Data: []byte(`package main; import "os"; func main() { println("built", os.Args[1]) }`)},
	})
	if err != nil {
		t.Fatal(err)
	}
	_, site := install(t, python, checkout)
	if got := run(t, filepath.Join(site, "bin", "concord"), site, []string{"PYTHONPATH=" + site}, "here"); got != "built here\n" {
		t.Errorf("the command printed %q", got)
	}
}

func TestAWheelWithoutTheProgramUsesTheCommand(t *testing.T) {
	python := needPython(t, "pip", "setuptools")
	_, site := install(t, python, t.TempDir())
	checkJob(t, python, site, filepath.Dir(testenv.Concord(t)))
	if _, err := os.Stat(filepath.Join(site, "bin")); err == nil {
		t.Error("it has a command, which would hide the real one")
	}
}
