package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// process is a program that has run. Its output stays in a file: a child's peak
// memory counts its parent's, so this program must stay small.
type process struct {
	cost
	stdout string // the path of what it printed
}

// execute runs a program once, as a whole process.
func (b *bench) execute(program string, args ...string) process {
	stdout, err := os.CreateTemp(b.scratch, "stdout")
	b.check(err)
	defer stdout.Close()
	var stderr bytes.Buffer
	command := exec.CommandContext(b.ctx, program, args...)
	command.Stdout, command.Stderr = stdout, &stderr
	// These would slow the peers' BLAS, or send our work elsewhere.
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "OPENBLAS_CORETYPE" || name == "OPENBLAS_L2_SIZE" || name == "CONCORD_SERVER"
	})
	start := time.Now()
	if err := command.Run(); err != nil {
		b.check(fmt.Errorf("%s: %w\n%s", command, err, &stderr))
	}
	return process{cost{time.Since(start).Seconds(), peakMiB(command.ProcessState)}, stdout.Name()}
}

// program builds one of the programs in this directory, and returns its path.
func (b *bench) program(name string) string {
	path := filepath.Join(b.scratch, name)
	if _, err := os.Stat(path); err != nil {
		b.execute("go", "build", "-o", path, "./bench/"+name)
	}
	return path
}

// concord times the command: the median of its times, with the highest peak.
func (b *bench) concord(args ...string) process {
	var runs []process
	peak := 0.0
	for i := range max(1, b.times) {
		if runs = append(runs, b.execute(b.binary, args...)); i > 0 {
			b.check(os.Remove(runs[i-1].stdout))
		}
		peak = max(peak, runs[i].peakMiB)
	}
	last := runs[len(runs)-1]
	slices.SortFunc(runs, func(x, y process) int { return cmp.Compare(x.seconds, y.seconds) })
	return process{cost{runs[len(runs)/2].seconds, peak}, last.stdout}
}

func (p process) text(b *bench) string {
	text, err := os.ReadFile(p.stdout)
	b.check(err)
	return string(text)
}

// decode reads the JSON that the process printed.
func (p process) decode(b *bench, into any) { b.check(json.Unmarshal([]byte(p.text(b)), into)) }

// agreement is how well labels match the truth.
type agreement struct{ ARI, NMI float64 }

// score compares two files of labels.
func (b *bench) score(labels, truth string) (a agreement) {
	b.execute(b.binary, "score", labels, truth, "--json").decode(b, &a)
	return a
}
