// Package python_test runs the Python client's tests against the command of this tree.
package python_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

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
	t.Log(run(t, python, ".", nil, "-m", "pytest", "-q", "-rs", "-p", "no:cacheprovider"))
}

func TestItInstallsOutsideTheCheckout(t *testing.T) {
	python := needPython(t, "pip", "setuptools")
	source, site := filepath.Join(t.TempDir(), "source"), t.TempDir()
	if err := os.CopyFS(source, os.DirFS(".")); err != nil { // a build leaves files in its source
		t.Fatal(err)
	}
	run(t, python, site, nil, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--no-deps", "--target", site, source)
	const job = `import concord
print(concord.__file__, concord.ConsensusClustering(2).fit_predict([[0, 0], [0, 1], [1, 0], [1, 1], [9, 9], [9, 8], [8, 9]]))`
	got := strings.TrimSpace(run(t, python, t.TempDir(), []string{"PYTHONPATH=" + site}, "-W", "ignore", "-c", job))
	if want := filepath.Join(site, "concord", "__init__.py") + " [0 0 0 0 1 1 1]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, file := range []string{"py.typed", "v1/spec_pb2.pyi"} {
		if _, err := os.Stat(filepath.Join(site, "concord", file)); err != nil {
			t.Error(err)
		}
	}
}
