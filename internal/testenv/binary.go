package testenv

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Concord returns the path of the command, built from this tree.
func Concord(tb testing.TB) string {
	tb.Helper()
	path, err := buildConcord()
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

// buildConcord leaves the binary in Go's build cache, where the tests of every
// package find it. -n prints its path instead of running it.
var buildConcord = sync.OnceValues(func() (string, error) {
	// Go writes it in place, and a file cannot be run while a second build is writing it too.
	unlock, err := lockedfile.MutexAt(filepath.Join(os.TempDir(), fmt.Sprint("concord-tests-", os.Getuid(), ".lock"))).Lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	command := exec.CommandContext(context.Background(), "go", "tool", "-n", "concord")
	command.Dir, command.Stderr = Root(), os.Stderr
	path, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("build the command: %w", err)
	}
	return strings.TrimSpace(string(path)), filepath.WalkDir(Root(), touchSource)
})

// touchSource makes a cached test result depend on the command's source: go test
// notes the directories that a test reads, but not those that its children read.
func touchSource(_ string, entry fs.DirEntry, err error) error {
	if err == nil && (entry.Name() == ".git" || entry.Name() == "node_modules") && entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}
