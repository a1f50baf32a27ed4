// Command bench times Concord, as a whole process, beside its peers, and checks
// that both did the same work. From the repository's root:
//
//	go run ./bench [-list] [-times N] [-work DIR] [PATTERN]
//
// It prints a Markdown table, and exits 1 if a case misses one of its conditions.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
)

// benchCase is one comparison. Each file of cases registers its own in init.
type benchCase struct {
	name string
	run  func(b *bench)
}

var cases []benchCase

func register(name string, run func(b *bench)) { cases = append(cases, benchCase{name, run}) }

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	b := &bench{ctx: ctx, python: cmp.Or(os.Getenv("CONCORD_PYTHON"), "python3")}
	list := flag.Bool("list", false, "list the cases")
	flag.IntVar(&b.times, "times", 3, "time Concord this often, and report the median")
	flag.BoolVar(&b.alone, "alone", false, "leave out the peers, and the conditions that need them")
	flag.StringVar(&b.work, "work", filepath.Join(cache, "concord-bench"), "the directory in which workloads are made and kept")
	flag.StringVar(&b.store, "store", "", "the coordinator's store in scale/passing, such as s3://bucket/prefix (default: a directory)")
	flag.StringVar(&b.binary, "concord", "", "the binary to time (default: built from this tree)")
	flag.Parse()
	pattern, err := regexp.Compile(flag.Arg(0))
	if err != nil {
		return err
	}
	var chosen []benchCase
	for _, c := range cases {
		if !pattern.MatchString(c.name) {
			continue
		}
		if chosen = append(chosen, c); *list {
			fmt.Println(c.name)
		}
	}
	if len(chosen) == 0 {
		return errors.New("no case matches: see -list")
	}
	if *list {
		return nil
	}
	return b.runAll(chosen)
}
