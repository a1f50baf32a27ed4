// Package testenv finds what tests need beyond Go. A test that lacks something
// is skipped, by that thing's name, unless CI is set: then it fails. Public data
// is the exception, as CI cannot install it.
package testenv

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// root is found before any test leaves its package's folder.
var root = func() string {
	folder, _ := os.Getwd()
	for folder != filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			break
		}
		folder = filepath.Dir(folder)
	}
	return folder
}()

// Root returns a path inside the repository.
func Root(elem ...string) string { return filepath.Join(append([]string{root}, elem...)...) }

// Data returns a path inside the folder of public data, which CONCORD_DATA names.
// Without that folder the test is skipped, even when CI is set.
func Data(tb testing.TB, elem ...string) string {
	tb.Helper()
	folder, name := os.Getenv("CONCORD_DATA"), filepath.Join(elem...)
	if _, err := os.Stat(folder); err != nil {
		tb.Skipf("needs the public data %s (set CONCORD_DATA: see docs/public-data.md)", name)
	}
	path := filepath.Join(folder, name)
	if _, err := os.Stat(path); err != nil {
		Missing(tb, path)
	}
	return path
}

// Program returns the path of a program on PATH.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(tb, "the program "+name)
	}
	return path
}

// Python returns the path of a Python that has the given modules. It is
// CONCORD_PYTHON, or else python3.
func Python(tb testing.TB, modules ...string) string {
	tb.Helper()
	python := Program(tb, cmp.Or(os.Getenv("CONCORD_PYTHON"), "python3"))
	const probe = "import sys, importlib.util as u; sys.exit(not all(map(u.find_spec, sys.argv[1:])))"
	if exec.CommandContext(tb.Context(), python, append([]string{"-c", probe}, modules...)...).Run() != nil {
		Missing(tb, "a Python with "+strings.Join(modules, ", ")+" (set CONCORD_PYTHON)")
	}
	return python
}

// Missing ends a test that cannot run without something.
func Missing(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("CI") != "" {
		tb.Fatalf("needs %s", what)
	}
	tb.Skipf("needs %s", what)
}
