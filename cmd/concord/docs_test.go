//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/concord/concord/internal/testenv"
)

// prelude makes the README's `go run ./cmd/concord` the command under test. Other
// uses of go, such as running these very tests, are passed over.
const prelude = `go() { if [ "$1 $2" = "run ./cmd/concord" ]; then shift 2; concord "$@"; fi; }
`

// TestDocs runs the sh blocks of each page, as one script, beside a copy of examples/.
func TestDocs(t *testing.T) {
	if testing.Short() {
		t.Skip("only drives other processes")
	}
	bash := testenv.Program(t, "bash")
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*.md"} {
		pages, _ := filepath.Glob(testenv.Root(pattern))
		for _, page := range pages {
			if script := shellBlocks(t, page); script != "" {
				t.Run(strings.TrimPrefix(page, testenv.Root()+"/"), func(t *testing.T) { runPage(t, bash, script) })
			}
		}
	}
}

// TestHelpExamples runs the examples in the help of the commands that need no server.
func TestHelpExamples(t *testing.T) {
	if testing.Short() {
		t.Skip("only drives other processes")
	}
	bash := testenv.Program(t, "bash")
	for _, command := range withDescendants(rootCommand()) {
		if command.Flags().Lookup("detach") != nil && !strings.Contains(command.Example, "--server") {
			t.Run(command.Name(), func(t *testing.T) { runPage(t, bash, command.Example) })
		}
	}
}

func shellBlocks(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	var script strings.Builder
	for _, block := range regexp.MustCompile("(?ms)^ *```sh\n(.*?)^ *```").FindAllSubmatch(text, -1) {
		script.Write(block[1])
	}
	return script.String()
}

func runPage(t *testing.T, bash, script string) {
	t.Parallel()
	dir := t.TempDir()
	for _, copied := range []string{"examples", "proto"} {
		if err := os.CopyFS(filepath.Join(dir, copied), os.DirFS(testenv.Root(copied))); err != nil {
			t.Fatal(err)
		}
	}
	for _, program := range regexp.MustCompile(`(?m)^(grpcurl|node|Rscript|curl)\b`).FindAllString(script, -1) {
		testenv.Program(t, program)
	}
	// Ports 7400 to 7409 stand for free ones.
	ports := testenv.FreePorts(t, 10)
	script = regexp.MustCompile(`:740\d\b`).ReplaceAllStringFunc(script, func(port string) string {
		return ":" + strconv.Itoa(ports[port[4]-'0'])
	})
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	// Without pipefail, for `| head` ends a command early.
	command := exec.CommandContext(ctx, bash, "-eux", "-c", prelude+script)
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "CONCORD_") })
	command.Dir, command.Stderr = dir, log
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	err = command.Run()
	if command.Process != nil {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) // the servers that the page started
	}
	text, _ := os.ReadFile(log.Name())
	// A command that fails at the head of a pipe still says so.
	if complaint := regexp.MustCompile(`(?m)^concord: .*`).Find(text); complaint != nil {
		err = fmt.Errorf("%s", complaint)
	}
	if err != nil {
		t.Errorf("%v\n%s", err, text)
	}
}
