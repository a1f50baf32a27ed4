//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/concord/concord/internal/testenv"
)

// TestDocs runs the sh blocks of each page, as one script, beside a copy of examples/. It must print what follows each "#> ".
func TestDocs(t *testing.T) {
	if testing.Short() {
		t.Skip("only drives other processes")
	}
	bash := testenv.Program(t, "bash")
	for _, page := range pages() {
		if script := strings.Join(blocks(t, page, "sh"), ""); script != "" {
			t.Run(strings.TrimPrefix(page, testenv.Root()+"/"), func(t *testing.T) { runPage(t, bash, script) })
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

// TestCommandsThatCannotRunAtLeastParse covers those that need other hosts, or a server's ids.
func TestCommandsThatCannotRunAtLeastParse(t *testing.T) {
	var text string
	for _, command := range withDescendants(rootCommand()) {
		text += command.Example + "\n"
	}
	for _, page := range pages() {
		text += strings.Join(blocks(t, page, "text"), "")
	}
	calls := regexp.MustCompile(`(?m)(?:^ *|\| |\(|go run ./cmd/)concord ([^|<>&)#\n]+)`).FindAllStringSubmatch(strings.ReplaceAll(text, "\\\n", ""), -1)
	if len(calls) < 60 {
		t.Errorf("found only %d commands", len(calls))
	}
	for _, call := range calls {
		command, args, err := rootCommand().Find(strings.Fields(call[1]))
		if err == nil {
			err = cmp.Or(command.ParseFlags(args), command.ValidateArgs(command.Flags().Args()))
		}
		if err != nil {
			t.Errorf("concord %s: %v", call[1], err)
		}
	}
}

func pages() (paths []string) {
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/guides/*.md", "docs/methods/*.md", "examples/*.md"} {
		found, _ := filepath.Glob(testenv.Root(pattern))
		paths = append(paths, found...)
	}
	return paths
}

// blocks returns a page's blocks of code in one language.
func blocks(t *testing.T, page, language string) (found []string) {
	t.Helper()
	text, err := os.ReadFile(page)
	noError(t, err)
	for _, block := range regexp.MustCompile("(?ms)^ *```"+language+"\n(.*?)^ *```").FindAllSubmatch(text, -1) {
		found = append(found, string(block[1]))
	}
	return found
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
	for digit := range 10 {
		if port := regexp.MustCompile(fmt.Sprintf(`:740%d\b`, digit)); port.MatchString(script) {
			script = port.ReplaceAllString(script, fmt.Sprint(":", testenv.FreePort(t)))
		}
	}
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	// Without pipefail, for `| head` ends a command early.
	command := exec.CommandContext(ctx, bash, "-eux", "-c", script)
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "CONCORD_") })
	command.Dir, command.Stdout, command.Stderr = dir, log, log
	err = runGroup(command)
	text, _ := os.ReadFile(log.Name())
	// A command that fails at the head of a pipe still says so.
	if complaint := regexp.MustCompile(`(?m)^concord: .*`).Find(text); complaint != nil {
		err = fmt.Errorf("%s", complaint)
	}
	for _, shown := range regexp.MustCompile(`(?m)^#> (.+)`).FindAllStringSubmatch(script, -1) {
		if !strings.Contains(string(text), shown[1]) {
			err = errors.Join(err, fmt.Errorf("it did not print %q", shown[1]))
		}
	}
	if err != nil {
		t.Errorf("%v\n%s", err, text)
	}
}

// runGroup runs a command, and then kills the servers that it started. It returns once they have
// all let go of a pipe that they inherit, so that none writes in a directory that is being removed.
func runGroup(command *exec.Cmd) error {
	ended, held, err := os.Pipe()
	if err != nil {
		return err
	}
	defer ended.Close()
	command.SysProcAttr, command.ExtraFiles = &syscall.SysProcAttr{Setpgid: true}, []*os.File{held}
	err = cmp.Or(command.Run(), held.Close())
	if command.Process != nil {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) // fails if there were none
	}
	_, _ = io.Copy(io.Discard, ended)
	return err
}
