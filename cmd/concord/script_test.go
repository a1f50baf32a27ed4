package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/cpu"

	"github.com/concord/concord/internal/testenv"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"concord": main}) }

// TestScripts runs testdata/*.txtar. Besides testscript's own commands, a script has
// those below, the repository's examples in $EXAMPLES, and the kernels that this
// processor should choose in $KERNEL and, without AVX-512, in $NARROW_KERNEL.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLES", testenv.Root("examples"))
			env.Setenv("KERNEL", bestKernel(cpu.X86.HasAVX512F))
			env.Setenv("NARROW_KERNEL", bestKernel(false))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"refused": func(ts *testscript.TestScript, _ bool, args []string) { expectStatus(ts, 2, args) },
			"failed":  func(ts *testscript.TestScript, _ bool, args []string) { expectStatus(ts, 1, args) },
			"capture": capture,
			"until":   until,
			"blobs":   blobs,
			"same":    same,
			// address VAR... sets each variable to a free loopback address.
			"address": func(ts *testscript.TestScript, _ bool, names []string) {
				for _, name := range names {
					ts.Setenv(name, testenv.FreeAddress(t))
				}
			},
		},
	})
}

func bestKernel(avx512 bool) string {
	switch {
	case runtime.GOARCH == "arm64":
		return "neon"
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return "go"
	case avx512:
		return "avx512"
	default:
		return "avx2"
	}
}

// refused PROGRAM ARG... expects exit status 2, and failed expects 1.
func expectStatus(ts *testscript.TestScript, want int, args []string) {
	err := ts.Exec(args[0], args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != want {
		ts.Fatalf("want exit status %d, got %v", want, err)
	}
}

// capture VAR sets a variable to what the last program printed.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}

// until N TEXT PROGRAM ARG... runs a program until it succeeds and prints TEXT N times.
func until(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if ts.Exec(args[2], args[3:]...) == nil && strconv.Itoa(strings.Count(ts.ReadFile("stdout"), args[1])) == args[0] {
			return
		}
	}
	ts.Fatalf("%q never came %s times", args[1], args[0])
}

// blobs FILE ROWS COLUMNS writes a CSV of four clusters that overlap a little.
func blobs(ts *testscript.TestScript, _ bool, args []string) {
	rows, rowsErr := strconv.Atoi(args[1])
	columns, columnsErr := strconv.Atoi(args[2])
	ts.Check(errors.Join(rowsErr, columnsErr))
	rng := rand.New(rand.NewPCG(1, 2))
	var text []byte
	for i := range rows {
		for j := range columns {
			text = fmt.Appendf(text, "%.4f,", float64(i>>(j%2)&1)*1.5+rng.NormFloat64())
		}
		text[len(text)-1] = '\n'
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), text, 0o600))
}

// same GOT WANT KERNEL compares two directories of results. Only the kernel's name
// may differ, and GOT's must be KERNEL.
func same(ts *testscript.TestScript, _ bool, args []string) {
	if !regexp.MustCompile(`"kernel": "` + args[2] + `"`).MatchString(ts.ReadFile(args[0] + "/summary.json")) {
		ts.Fatalf("the kernel was not %s", args[2])
	}
	kernel := regexp.MustCompile(`\b(avx512|avx2|neon|go)\b`)
	files, err := os.ReadDir(ts.MkAbs(args[1]))
	ts.Check(err)
	for _, file := range files {
		read := func(dir string) string { return kernel.ReplaceAllString(ts.ReadFile(dir+"/"+file.Name()), "") }
		if read(args[0]) != read(args[1]) {
			ts.Fatalf("%s differs", file.Name())
		}
	}
}
