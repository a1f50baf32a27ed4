package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/node/certs"
	"github.com/concord/concord/internal/node/store"
	"github.com/concord/concord/server"
	"github.com/concord/concord/worker"
)

func serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run a coordinator, alone or as one of a cluster",
		Long: `Runs a coordinator, which keeps datasets and jobs, and works on them itself unless
--no-worker is given. Every call needs a token or a certificate. The admin's token is
CONCORD_TOKEN if that is set, and else in the file admin.token in --data. To listen
beyond loopback, give --certs (see 'concord certs').

--temporary is for a program that wants a server of its own. It prints one line,
"HOST:PORT TOKEN", keeps nothing, and ends when its standard input is closed.`,
		Example: `  concord serve --data concord-data
  concord serve --data /var/lib/concord --listen :7400 --certs certs/coordinator \
    --peers node1:7400,node2:7400,node3:7400 --store s3://bucket/concord`,
		Args: cobra.NoArgs,
	}
	var (
		config                 server.Config
		daemon                 daemonFlags
		location, certificates string
		temporary              bool
	)
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&config.Data, "data", "concord-data", "the `DIR` of this coordinator's own state")
	flags.StringVar(&config.Listen, "listen", "127.0.0.1:7400", "the one `HOST:PORT` for clients, workers and peers")
	flags.StringVar(&config.Advertise, "advertise", "", "the `HOST:PORT` at which others reach it (default: --listen, with this host's name for a wildcard)")
	flags.StringSliceVar(&config.Peers, "peers", nil, "every coordinator of the cluster, itself included, as `HOST:PORT,...`")
	flags.BoolVar(&config.Join, "join", false, "only join the cluster of --peers, and never found one")
	flags.StringVar(&location, "store", "", "the `PLACE` for data that all coordinators share: a directory or s3://BUCKET/PREFIX (default: in --data)")
	flags.BoolVar(&config.NoSignedURLs, "no-signed-urls", false, "pass all data through the leader, and give nobody URLs to an S3 store")
	registerCerts(flags, &certificates)
	flags.BoolVar(&config.NoWorker, "no-worker", false, "leave the jobs to 'concord worker' processes")
	flags.StringVar(&config.Metrics, "metrics", "", "serve /metrics and /healthz over HTTP at this `HOST:PORT`")
	flags.Var(byteCount{&config.Limits.DatasetBytes}, "max-dataset", "refuse a dataset larger than this (default: 256GiB)")
	flags.Var(byteCount{&config.Limits.ModelBytes}, "max-model", "refuse an uploaded model larger than this (default: 2GiB)")
	flags.Var(byteCount{&config.Limits.StoredBytes}, "max-stored", "take no more from an owner whose datasets, models and results fill this much (default: 4TiB)")
	flags.Var(count{&config.Limits.Records}, "max-records", "refuse more than `N` datasets, jobs and models of one owner (default: 20000)")
	flags.Var(count{&config.Limits.Runs}, "max-inline", "refuse more than `N` inline Run calls of one client at once (default: 64)")
	flags.Var(count{&config.Limits.QueuedJobs}, "max-jobs", "refuse more than `N` unfinished jobs of one owner (default: 1000)")
	flags.Var(count{&config.Limits.OpenStreams}, "max-streams", "refuse more than `N` streaming calls of one client at once (default: 1024)")
	flags.BoolVar(&temporary, "temporary", false, "serve from memory, on a free loopback port with a new token, until standard input is closed")
	daemon.register(flags)
	for _, name := range []string{"data", "listen", "advertise", "peers", "join", "store", "certs", "no-worker", "metrics", "max-dataset", "max-model", "max-stored"} {
		command.MarkFlagsMutuallyExclusive("temporary", name)
	}

	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		config.Token, config.Memory = os.Getenv("CONCORD_TOKEN"), daemon.memory
		if config.Logger, err = daemon.start(); err != nil {
			return err
		}
		if temporary {
			return serveTemporary(command.Context(), config)
		}
		parallel.SpareThreads()
		if config.NoWorker {
			worker.CollectSeldom()
		}
		if certificates != "" {
			if config.TLS, err = certs.Load(certificates); err != nil {
				return err
			}
		}
		if location != "" {
			if config.Store, err = store.Open(command.Context(), location); err != nil {
				return err
			}
		}
		return server.Serve(command.Context(), config)
	}
	return command
}

// serveTemporary lasts as long as its standard input, which the system closes however the parent ends.
func serveTemporary(ctx context.Context, config server.Config) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // an error ends the input too
		stop()
	}()
	config.Token = rand.Text()
	config.Listening = func(address string) { fmt.Println(address, config.Token) }
	return server.ServeTemporary(ctx, config)
}
