package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/render/output"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// streamFlags are the options of a stream.
type streamFlags struct {
	options concordv1.StreamOptions
	model   string
	reading readingFlags
	queue   queueFlags
}

func (s *streamFlags) register(flags *pflag.FlagSet) {
	o := &s.options
	flags.SortFlags = false
	flags.VarP(count{&o.K}, "k", "k", "the number of clusters (default: chosen, and changed when the data changes)")
	flags.Var(count{&o.Window}, "window", "follow the last `N` items (default: all, through the sample)")
	flags.Var(count{&o.Sample}, "sample", "about how many items a refit is trained on (default: 10000)")
	flags.Var(count{&o.Runs}, "runs", "the number of runs (default: 64)")
	flags.StringVar(&o.Method, "method", "", "the consensus `METHOD`, as for cluster")
	choiceFlag(flags, &o.Metric, "metric", "the `METRIC` (default: euclidean)", "euclidean", "cosine", "correlation")
	flags.StringVar(&s.model, "model", "", "start from this `MODEL`: a model.pb, the directory of a result, or the id of a server's job")
	flags.BoolVar(&o.Clusterings, "clusterings", false, "each row is a whole clustering, and each column an item")
	flags.Var(whole[uint64]{&o.Seed}, "seed", "the seed `N` of the runs")
}

func (s *streamFlags) create(ctx context.Context, c *client.Client, name string, reuse bool) (_ *concordv1.Stream, err error) {
	request := client.StreamRequest{Name: name, Options: &s.options, Reuse: reuse}
	s.options.Preparation = s.reading.preparation()
	if request.Model, s.options.Model, err = s.reading.openModel(s.model); err != nil {
		return nil, err
	}
	return c.CreateStream(ctx, request)
}

func streamCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "stream NAME [DATA...]",
		Short: "Label items as they arrive, with clusters that follow the data",
		Long: `Reads rows from standard input, or from files, and prints each one's
id,cluster,confidence,novelty,version as soon as it has come. Clusters keep their
numbers as the model is refitted; what happens to them goes to standard error.
On a server the stream lasts, and a later command carries on with it.`,
		Example: `  concord stream plants -k 3 < examples/plants.csv
  tail -n +1 -f readings.csv | concord stream readings --window 50000`,
		Args: cobra.MinimumNArgs(1),
	}
	var s streamFlags
	var connection connectionFlags
	var threads int32
	s.register(command.Flags())
	s.queue.register(command.Flags())
	s.reading.register(command.Flags())
	threadsFlag(command.Flags(), &threads)
	connection.register(command.Flags())
	command.RunE = func(command *cobra.Command, args []string) error {
		limitThreads(threads)
		if command.Flags().Changed("producer") && s.queue.Producer == "" {
			return fault.Invalidf("--producer needs a name")
		}
		if command.Flags().Changed("producer") != command.Flags().Changed("sequence") {
			return fault.Invalidf("--producer and --sequence go together: the sender's name, and the number of its first row, such as 0")
		}
		if err := connection.checkModel(s.model); err != nil {
			return err
		}
		connect := connection.connect
		if connection.server == "" {
			connect = startEmbedded
		}
		c, err := connect()
		if err != nil {
			return err
		}
		defer c.Close()
		return s.feed(command.Context(), c, args[0], args[1:], credentialFiles(command.Flags()))
	}
	return command
}

func (s *streamFlags) feed(ctx context.Context, c *client.Client, name string, paths, credentials []string) error {
	if len(paths) == 0 {
		if _, err := os.Stat(name); err == nil && strings.Contains(name, ".") {
			return fault.Invalidf("%s is a file, and the stream's name comes first: concord stream NAME %[1]s", name)
		}
		paths = []string{"-"}
	}
	done, err := s.queue.openRejects(slices.Concat(table.Files(paths), credentials, []string{modelPath(s.model), s.reading.Annotations}))
	if err != nil {
		return err
	}
	defer done()
	stream, err := s.create(ctx, c, name, true)
	if err != nil {
		return err
	}
	if stream.GetItems() > 0 {
		described, err := c.Streams.GetStream(ctx, &concordv1.GetStreamRequest{Stream: stream.GetId(), WithSchema: true})
		if err != nil {
			return err
		}
		s.reading.Stream = wire.DecodeSchema(described.GetSchema())
	}
	s.reading.NewField, s.reading.SkipBadRows = s.queue.ignoreField, s.queue.Reject != nil
	options := stream.GetOptions()
	s.reading.Batch, s.reading.Live, s.reading.Labels = true, !areFiles(paths), options.GetClusterings()
	if s.reading.Labels && !s.reading.Transpose { // the first item's labels may well look like ids
		s.reading.ID = cmp.Or(s.reading.ID, "none")
	}
	s.reading.prepare.Drop, s.reading.prepare.Categorical = options.GetPreparation().GetDrop(), options.GetPreparation().GetCategorical()
	rows, err := input{paths: paths, reading: &s.reading}.open(ctx, new(progressBar))
	if err != nil {
		return err
	}
	catchUp := reportEvents(ctx, c, stream)
	printer := streamPrinter{clusterings: options.GetClusterings(), csv: output.CSV{To: os.Stdout}}
	err = c.FeedWith(ctx, stream, rows, s.queue.FeedOptions, func(l client.Labelled) error {
		s.queue.repeated += int(l.GetRepeatedRows())
		return printer.print(ctx, l)
	})
	catchUp(printer.version)
	s.queue.report()
	noteGuarded(&printer.csv, "labels")
	return err
}

// areFiles reports whether all the input is there already.
func areFiles(paths []string) bool {
	for _, path := range paths {
		if info, err := output.StatInput(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
			return false
		}
	}
	return true
}

// reportEvents prints a stream's events until catchUp has seen those of a version.
func reportEvents(ctx context.Context, c *client.Client, stream *concordv1.Stream) (catchUp func(version int64)) {
	ctx, stop := context.WithCancel(ctx)
	seen := make(chan int64, 1)
	seen <- stream.GetVersion().GetNumber()
	go func() {
		defer close(seen)
		_ = c.WatchStream(ctx, stream.GetId(), stream.GetVersion().GetNumber(), func(v *concordv1.StreamVersion) error { // the labels' own call reports any failure
			if told := slices.Concat(v.GetPreparation().GetSteps(), v.GetPreparation().GetWarnings()); v.GetParent() == 0 {
				new(progressBar).note(told...)
			}
			if len(v.GetEvents()) > 0 {
				fmt.Fprintln(os.Stderr, describeVersion(v))
			}
			select {
			case <-seen:
			default:
			}
			seen <- v.GetNumber()
			return nil
		})
	}()
	return func(version int64) {
		defer time.AfterFunc(time.Second, stop).Stop()
		defer stop()
		for number := range seen {
			if number >= version {
				return
			}
		}
	}
}

func describeVersion(v *concordv1.StreamVersion) string {
	text := fmt.Sprintf("version %d, after row %d: k = %d", v.GetNumber(), v.GetTrainedTo(), len(v.GetClusters()))
	if v.GetParent() == 0 {
		return text
	}
	phrases := map[string]string{"born": "was born", "split": "split from", "merged": "merged into", "gone": "is gone", "drift": "has drifted"}
	for _, e := range v.GetEvents() {
		if text += fmt.Sprintf("; cluster %d %s", e.GetCluster(), phrases[e.GetKind()]); e.GetOther() > 0 {
			text += " " + strconv.Itoa(int(e.GetOther()))
		}
	}
	return text
}

// streamPrinter writes each batch's labels at once, or each new consensus of clusterings.
type streamPrinter struct {
	clusterings bool
	csv         output.CSV
	version     int64
	problem     string
}

func (p *streamPrinter) print(ctx context.Context, l client.Labelled) error {
	if l.GetProblem() != p.problem && l.GetProblem() != "" {
		fmt.Fprintln(os.Stderr, "warning: no model could be made:", printable(l.GetProblem()))
	}
	repeat := l.GetVersion() == p.version
	p.version, p.problem = l.GetVersion(), l.GetProblem()
	switch {
	case !p.clusterings:
		return p.csv.StreamLabels(ctx, l.GetLabels(), l.Batch.IDs, l.GetOffset(), l.GetVersion())
	case repeat:
		return nil
	default:
		return p.csv.StreamLabels(ctx, l.GetLabels(), l.GetLabels().GetIds(), 0, l.GetVersion())
	}
}
