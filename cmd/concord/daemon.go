package main

import (
	"errors"
	"log/slog"
	"math"
	"os"
	"runtime"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/worker"
)

// daemonFlags are what serve and worker share.
type daemonFlags struct {
	threads int32
	memory  int64
	level   slog.Level
	format  string
}

func (d *daemonFlags) register(flags *pflag.FlagSet) {
	threadsFlag(flags, &d.threads)
	flags.Var(byteCount{&d.memory}, "memory", "take only tasks that fit in this much memory, such as 16GiB (default: the machine's or container's)")
	flags.TextVar(&d.level, "log-level", slog.LevelInfo, "the least `LEVEL` to log: debug, info, warn or error")
	choiceFlag(flags, &d.format, "log-format", "the log's `FORMAT` (default: text)", "text", "json")
	d.format = "text"
}

// start applies --threads and --memory, and returns the logger.
func (d *daemonFlags) start() (*slog.Logger, error) {
	limitThreads(d.threads)
	worker.LimitHeap(d.memory)
	options := &slog.HandlerOptions{Level: d.level}
	switch d.format {
	case "text":
		return slog.New(slog.NewTextHandler(os.Stderr, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(os.Stderr, options)), nil
	default:
		return nil, fault.Invalidf("--log-format must be text or json, not %q", d.format)
	}
}

func threadsFlag(flags *pflag.FlagSet, threads *int32) {
	flags.Var(count{threads}, "threads", "use at most `N` cores (default: all)")
}

func limitThreads(threads int32) {
	const maxThreads = 1024 // each costs the runtime memory
	if threads > 0 {
		runtime.GOMAXPROCS(min(int(threads), max(maxThreads, runtime.NumCPU())))
	}
}

// byteCount is a flag for a size with a unit.
type byteCount struct{ value *int64 }

func (b byteCount) Set(text string) error {
	size, err := humanize.ParseBytes(text)
	if err != nil || size < 1<<20 || size > math.MaxInt64 {
		return errors.New("it must be a size of at least 1MiB, such as 512MiB or 16GB")
	}
	*b.value = int64(size)
	return nil
}

func (byteCount) String() string { return "" }
func (byteCount) Type() string   { return "SIZE" }
