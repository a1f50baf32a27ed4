// Package examples_test holds the examples in other languages to what the command gives.
package examples_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/concord/concord/internal/testenv"
)

// shell runs programs in a directory, with more variables.
type shell struct {
	*testing.T
	dir       string
	variables []string
}

func newShell(t *testing.T, programs ...string) *shell {
	t.Helper()
	if testing.Short() {
		t.Skip("only drives other processes")
	}
	t.Parallel()
	for _, program := range programs {
		testenv.Program(t, program)
	}
	return &shell{t, testenv.Root(), []string{"CONCORD_SERVER=", "CONCORD_CERTS=", "CONCORD_BINARY=" + testenv.Concord(t)}}
}

func (s *shell) run(input io.Reader, program string, args ...string) string {
	s.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(s.Context(), program, args...)
	command.Dir, command.Stdin, command.Stderr = s.dir, input, &stderr
	command.Env = append(command.Environ(), s.variables...)
	output, err := command.Output()
	if err != nil {
		s.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return string(output)
}

// serve starts a server that lasts as long as the test.
func (s *shell) serve() (address, token string) {
	s.Helper()
	command := exec.CommandContext(s.Context(), testenv.Concord(s), "serve", "--temporary")
	_, err := command.StdinPipe()
	if err != nil {
		s.Fatal(err)
	}
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = command.Wait() }) // it has been killed
	if _, err := fmt.Fscanln(output, &address, &token); err != nil {
		s.Fatal(err)
	}
	s.variables = append(s.variables, "CONCORD_SERVER="+address, "CONCORD_TOKEN="+token)
	return address, token
}

// clusters returns the id and the cluster of each line.
func clusters(labels string) []string {
	return regexp.MustCompile(`(?m)^\w+,\d+`).FindAllString(labels, -1)
}

func TestNode(t *testing.T) {
	s := newShell(t, "node", "npm")
	s.dir = t.TempDir()
	for _, copied := range []string{"examples/node", "proto"} {
		if err := os.CopyFS(filepath.Join(s.dir, copied), os.DirFS(testenv.Root(copied))); err != nil {
			t.Fatal(err)
		}
	}
	s.run(nil, "npm", "install", "--prefer-offline", "--prefix", "examples/node")
	s.serve()
	plants := testenv.Root("examples", "plants.csv")
	want := clusters(s.run(nil, testenv.Concord(t), "cluster", plants, "-k", "3"))
	for _, script := range []string{"job.js", "stream.js"} {
		if got := clusters(s.run(nil, "node", "examples/node/"+script, plants, "3")); len(got) != 60 || !slices.Equal(got, want) {
			t.Errorf("%s gives %v, and the command %v", script, got, want)
		}
	}
}

func TestGrpcurl(t *testing.T) {
	s := newShell(t, "grpcurl")
	address, token := s.serve()
	request, err := os.Open(filepath.Join("grpcurl", "run.json"))
	if err != nil {
		t.Fatal(err)
	}
	defer request.Close()
	got := s.run(request, "grpcurl", "-plaintext", "-H", "authorization: Bearer "+token, "-d", "@", address, "concord.v1.JobService/Run")
	if !strings.Contains(strings.Join(strings.Fields(got), ""), `"clusters":[1,1,1,1,1,2,2,2,2]`) {
		t.Error(got)
	}
}
