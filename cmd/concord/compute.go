package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/data/table"
	concordv1 "github.com/concord/concord/proto/concord/v1"
	"github.com/concord/concord/server"
	"github.com/concord/concord/worker"
)

// jobCommand is what every computing command shares: it reads and uploads the
// files, runs the job here or on a server, and delivers the result. A command
// binds its own flags to the options in spec.
type jobCommand struct {
	*cobra.Command
	spec *concordv1.JobSpec
	// before, if set, runs once the flags are parsed. It completes spec, and
	// changes data, others and model if not every argument is a file of the data.
	before func(args []string) error
	// onServer, if set, takes the place of submit when a server is named and the command waits for the result.
	onServer func(ctx context.Context, c *client.Client, bar *progressBar) error
	// holdsData says that the job needs all its data in memory at once, so a temporary file would save nothing.
	holdsData bool

	data   input            // by default, the arguments under the reading flags
	others map[string]input // further datasets, by role
	with   []string         // more tables about the same items
	model  string           // the path of a model file, or the id of a server's job or model

	reading    readingFlags
	delivery   delivery
	connection connectionFlags
	threads    int32
	detach     bool
}

// newJobCommand makes command run spec. own adds the flags that the help lists first.
func newJobCommand(command *cobra.Command, spec *concordv1.JobSpec, own func(*jobCommand)) *cobra.Command {
	j := &jobCommand{Command: command, spec: spec, others: map[string]input{}}
	flags := command.Flags()
	flags.SortFlags = false
	own(j)
	j.delivery.register(flags)
	j.reading.register(flags)
	threadsFlag(flags, &j.threads)
	j.connection.register(flags)
	flags.StringVar(&spec.Dataset, "dataset", "", "use the server's dataset with this `ID` instead of files")
	flags.BoolVar(&j.detach, "detach", false, "print the job's id and leave it to the server (see 'concord jobs')")
	command.RunE = func(command *cobra.Command, args []string) error { return j.run(command.Context(), args) }
	return command
}

// seedFlag adds --seed, for a job that is random.
func (j *jobCommand) seedFlag() {
	j.Flags().Var(whole[uint64]{&j.spec.Seed}, "seed", "the same data, options and seed `N` give the same result")
}

func (j *jobCommand) run(ctx context.Context, args []string) error {
	limitThreads(j.threads)
	j.data = input{paths: args, reading: &j.reading}
	j.spec.Preparation = j.reading.preparation()
	if j.before != nil {
		if err := j.before(args); err != nil {
			return err
		}
	}
	if err := j.check(); err != nil {
		return err
	}
	j.askForReport(args)
	c, err := j.connect()
	if err != nil {
		return err
	}
	defer c.Close()

	bar := newProgressBar()
	defer bar.clear()
	if j.onServer != nil && j.connection.server != "" && !j.detach && len(j.data.paths) > 0 {
		return j.onServer(ctx, c, bar)
	}
	request, err := j.request(ctx, bar)
	if err != nil {
		return err
	}
	return j.submit(ctx, c, request, bar)
}

// submit runs a request as a stored job.
func (j *jobCommand) submit(ctx context.Context, c *client.Client, request client.Request, bar *progressBar) error {
	if j.detach {
		job, err := c.Start(ctx, request)
		if bar.clear(); err == nil {
			_, err = fmt.Println(job.GetId())
		}
		return err
	}
	// A reader that has had enough, such as head, must not end the process before the job is deleted.
	signal.Ignore(syscall.SIGPIPE)
	var delivered error
	err := c.Run(ctx, request, func(job *concordv1.Job) error {
		bar.clear()
		if delivered = j.delivery.deliver(ctx, c, job); errors.Is(delivered, syscall.EPIPE) {
			return nil
		}
		return delivered
	})
	if unread, ok := errors.AsType[*client.Unread](err); ok && j.connection.server != "" {
		return fmt.Errorf("%w\nThe job is kept: 'concord jobs result %s' fetches its result", err, unread.Job)
	}
	return cmp.Or(err, delivered)
}

// check refuses, before any work, arguments that contradict each other.
func (j *jobCommand) check() error {
	stored := j.spec.GetDataset() != ""
	inputs := append(slices.Concat(j.data.paths, j.with), modelPath(j.model), j.reading.Annotations)
	for _, other := range j.others {
		inputs = append(inputs, other.paths...)
	}
	switch first := slices.Index(inputs, "-"); {
	case !stored && len(j.data.paths) == 0:
		return fault.Invalidf("no data is given: the usage is '%s'", j.UseLine())
	case stored && len(j.data.paths) > 0:
		return fault.Invalidf("give files or --dataset, not both")
	case first >= 0 && slices.Contains(inputs[first+1:], "-"):
		return fault.Invalidf("standard input (-) can be read only once")
	}
	if err := refuseTogether(j.Flags(), "detach", "'concord jobs result' takes it", "out", "output", "json"); err != nil {
		return err
	}
	if err := refuseTogether(j.Flags(), "dataset", "the files were read by 'concord datasets upload', which takes it", flagNames((*readingFlags).registerSyntax)...); err != nil && len(j.others)+len(j.with) == 0 {
		return err
	}
	if j.spec.GetCluster() != nil && j.model != "" {
		j.delivery.succeeds = modelPath(j.model)
	}
	return j.delivery.check(append(table.Files(inputs), credentialFiles(j.Flags())...))
}

func (j *jobCommand) connect() (*client.Client, error) {
	if err := j.connection.checkModel(j.model); err != nil {
		return nil, err
	}
	if j.connection.server != "" || j.detach || j.spec.GetDataset() != "" {
		return j.connection.connect()
	}
	if j.holdsData {
		return embed(0)
	}
	return startEmbedded()
}

// request opens the inputs, so that a file that is missing is found before any is sent.
func (j *jobCommand) request(ctx context.Context, bar *progressBar) (request client.Request, err error) {
	request = client.Request{Spec: j.spec, Name: strings.Join(j.data.paths, " "), Others: map[string]client.Table{}, Progress: bar.job}
	if stager := j.delivery.report.stager; stager != "" {
		request.Name = "data from " + stager
	}
	if request.Model, j.spec.Model, err = j.reading.openModel(j.model); err != nil {
		return request, err
	}
	if len(j.data.paths) > 0 {
		if request.Data, err = j.open(ctx, j.data, bar); err != nil {
			return request, err
		}
	}
	for role, other := range j.others {
		if request.Others[role], err = j.open(ctx, other, bar); err != nil {
			return request, err
		}
	}
	err = j.openWith(ctx, &request, bar)
	return request, err
}

// open returns a table without the columns that --columns leaves out, unless a report or an inspection shows them.
func (j *jobCommand) open(ctx context.Context, in input, bar *progressBar) (client.Table, error) {
	whole, err := in.open(ctx, bar)
	p := j.spec.GetPreparation()
	if err != nil || in.reading != &j.reading || len(p.GetColumns()) == 0 || j.spec.GetView() || j.spec.GetInspect() != nil {
		return whole, err
	}
	named, err := prepare.NamedColumns(whole.Schema(), prepare.Options{Columns: p.GetColumns(), Categorical: p.GetCategorical(), Drop: p.GetDrop(), Weights: p.GetWeights(), Batch: p.GetBatch()})
	if err != nil {
		return nil, err
	}
	return dataset.Project(whole, named), nil
}

// startEmbedded keeps little of the data in memory, since most jobs pass over it a chunk at a time.
func startEmbedded() (*client.Client, error) { return embed(128 << 20) }

func embed(kept int64) (*client.Client, error) {
	worker.LimitHeap(0)
	node, err := server.Embed(kept)
	if err != nil {
		return nil, err
	}
	return client.New(node), nil
}
