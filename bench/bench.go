package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// bench is what a case works with. Like a test's Fatal, a method that fails ends the case.
type bench struct {
	ctx                  context.Context
	binary, python, work string
	scratch              string // a directory that is removed at the end
	store                string // of the coordinator in scale/passing
	times                int
	alone                bool

	name   string // of the running case
	missed []string
}

func (b *bench) runAll(chosen []benchCase) (err error) {
	if b.scratch, err = os.MkdirTemp("", "concord-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	b.runCase(benchCase{"start", (*bench).start})
	if len(b.missed) == 0 {
		for _, c := range chosen {
			b.runCase(c)
		}
	}
	if len(b.missed) > 0 {
		return errors.New("missed:\n" + strings.Join(b.missed, "\n"))
	}
	return nil
}

func (b *bench) start() {
	if b.binary == "" {
		b.binary = filepath.Join(b.scratch, "concord")
		b.execute("go", "build", "-o", b.binary, "./cmd/concord")
	}
	fmt.Printf("%s, %d cores\n\n", strings.TrimSpace(b.execute(b.binary, "version").text(b)), runtime.GOMAXPROCS(0))
	fmt.Println("| Case | Concord, s | MiB | Peer | Peer, s | MiB | Lead | Notes |\n|---|--:|--:|---|--:|--:|--:|---|")
}

func (b *bench) runCase(c benchCase) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		b.name = c.name
		c.run(b)
	}()
	<-done
}

// check ends the case if err is not nil.
func (b *bench) check(err error) {
	if err != nil {
		b.expect(false, "%v", err)
		runtime.Goexit()
	}
}

// expect records a missed condition, and goes on.
func (b *bench) expect(met bool, format string, args ...any) {
	if !met {
		b.missed = append(b.missed, b.name+": "+fmt.Sprintf(format, args...))
	}
}

// cost is what one side spent. A figure that is not known is 0.
type cost struct{ seconds, peakMiB float64 }

// report prints a row of the table. peer is empty if there is none.
func (b *bench) report(ours cost, peer string, theirs cost, notes string, args ...any) {
	cell := func(format string, value float64) string {
		if value == 0 {
			return ""
		}
		return fmt.Sprintf(format, value)
	}
	fmt.Printf("| %s | %.3g | %s | %s | %s | %s | %s | %s |\n", b.name, ours.seconds, cell("%.0f", ours.peakMiB),
		peer, cell("%.3g", theirs.seconds), cell("%.0f", theirs.peakMiB), cell("%.1f×", theirs.seconds/ours.seconds), fmt.Sprintf(notes, args...))
}

// workload returns the path of a file that the peers' scripts make, such as
// blobs20k.npy, blobs20k.labels, all.csv or, as SHAPE-ITEMS, tall-3000000.npy. It is made once, with seed 1.
func (b *bench) workload(file string) string {
	path := filepath.Join(b.work, file)
	if _, err := os.Stat(path); err == nil {
		return path
	}
	b.check(os.MkdirAll(b.work, 0o755))
	// An interrupted script must not leave half a workload for the next run.
	partial, err := os.MkdirTemp(b.work, "partial")
	b.check(err)
	defer os.RemoveAll(partial)
	switch name := strings.TrimSuffix(file, filepath.Ext(file)); {
	case name == "all":
		b.execute("Rscript", peerScript("make_all_leukaemia.R"), partial)
	case strings.Contains(name, "-"):
		b.execute(b.python, peerScript("shapes.py"), partial, "1", name)
	default:
		b.execute(b.python, peerScript("make_workloads.py"), partial, "1", name)
	}
	made, err := os.ReadDir(partial)
	b.check(err)
	for _, entry := range made {
		b.check(os.Rename(filepath.Join(partial, entry.Name()), filepath.Join(b.work, entry.Name())))
	}
	return path
}

// data returns the path of a workload's items.
func (b *bench) data(workload string) string {
	switch shape, _, _ := strings.Cut(workload, "-"); shape {
	case "counts":
		return b.workload(workload + ".mtx")
	case "topics": // a folder
		return b.workload(workload)
	}
	return b.workload(workload + ".npy")
}

// peerScript returns the path of one of the peers' scripts.
func peerScript(name string) string { return filepath.Join("bench", "peers", name) }

// publicData returns a path inside the folder that CONCORD_DATA names. Without one, it skips the case.
func (b *bench) publicData(elem ...string) string {
	folder := os.Getenv("CONCORD_DATA")
	if folder == "" {
		fmt.Fprintf(os.Stderr, "bench: skipped %s, which needs public data (set CONCORD_DATA: see docs/public-data.md)\n", b.name)
		runtime.Goexit()
	}
	return filepath.Join(folder, filepath.Join(elem...))
}
