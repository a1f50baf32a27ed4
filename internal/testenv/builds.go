package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Released is the commit of the last release, from which a cluster must be able to upgrade.
const Released = "844de67"

// ReleasedConcord returns the path of the command, built from that commit and kept in the user's
// cache. Without the repository's history the test is skipped, even when CI is set.
func ReleasedConcord(tb testing.TB) string {
	tb.Helper()
	run := func(directory, program string, args ...string) ([]byte, error) {
		command := exec.CommandContext(tb.Context(), program, args...)
		command.Dir = directory
		return command.CombinedOutput()
	}
	if _, err := run(Root(), "git", "cat-file", "-e", Released+"^{commit}"); err != nil {
		tb.Skipf("needs git, and the commit %s in the repository's history", Released)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		tb.Fatal(err)
	}
	path := filepath.Join(cache, "concord-tests", "concord-"+Released)
	if _, err := os.Stat(path); err == nil {
		return path
	}
	source := tb.TempDir()
	archive, partial := filepath.Join(source, "source.tar"), path+"."+filepath.Base(filepath.Dir(source))
	for _, step := range [][]string{
		{"git", "-C", Root(), "archive", "--output", archive, Released},
		{"tar", "-xf", archive},
		{"go", "build", "-trimpath", "-buildvcs=false", "-o", partial, "./cmd/concord"},
	} {
		if output, err := run(source, step[0], step[1:]...); err != nil {
			tb.Fatalf("%q: %v\n%s", step, err, output)
		}
	}
	if err := os.Rename(partial, path); err != nil {
		tb.Fatal(err)
	}
	return path
}

// OtherConcord returns the path of a command that is Concord's but for its fingerprint. A build
// that has no version is known by the checksum of its file, to which this adds a byte.
func OtherConcord(tb testing.TB) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "concord")
	// A child writes it: a file that this process holds open while it starts another cannot be run.
	output, err := exec.CommandContext(tb.Context(), "sh", "-c", `cp "$0" "$1" && chmod u+w "$1" && echo >> "$1"`, Concord(tb), path).CombinedOutput()
	if err != nil {
		tb.Fatalf("%v\n%s", err, output)
	}
	return path
}
