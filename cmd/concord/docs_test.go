//go:build unix

package main

import (
	"cmp"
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

// TestDocs runs the sh blocks of each page, as one script, beside a copy of examples/.
func TestDocs(t *testing.T) {
	if testing.Short() {
		t.Skip("only drives other processes")
	}
	bash := testenv.Program(t, "bash")
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*.md"} {
		pages, _ := filepath.Glob(testenv.Root(pattern))
		for _, page := range pages {
			if script := blocks(t, page, "sh"); script != "" {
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

// TestCommandsThatCannotRunAtLeastParse covers those that need other hosts, or a server's ids.
func TestCommandsThatCannotRunAtLeastParse(t *testing.T) {
	var text string
	for _, command := range withDescendants(rootCommand()) {
		text += command.Example + "\n"
	}
	pages, _ := filepath.Glob(testenv.Root("docs/*.md"))
	for _, page := range append(pages, testenv.Root("README.md")) {
		text += blocks(t, page, "text")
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

func blocks(t *testing.T, page, language string) string {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	var script strings.Builder
	for _, block := range regexp.MustCompile("(?ms)^ *```"+language+"\n(.*?)^ *```").FindAllSubmatch(text, -1) {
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
	command := exec.CommandContext(ctx, bash, "-eux", "-c", script)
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
