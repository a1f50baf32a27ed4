package server

import (
	"flag"
	"testing"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/job"
	"github.com/concord/concord/internal/job/jobtest"
	"github.com/concord/concord/internal/node/store"
	concordv1 "github.com/concord/concord/proto/concord/v1"
	"github.com/concord/concord/worker"
)

var benchWorkers = flag.Int("workers", 200, "the workers of BenchmarkThroughput")

// BenchmarkThroughput runs tasks that cost nothing, but each store one blob, on
// three coordinators with logs on disk and on workers with a connection each, all in this process.
func BenchmarkThroughput(b *testing.B) {
	const tasks = 10_000
	for _, name := range []string{"memory", "directory"} {
		b.Run("store="+name, func(b *testing.B) {
			config := Config{NoWorker: true}
			if name == "directory" {
				config.Store = must(store.OpenDirectory(b.TempDir()))(b)
			}
			leader := startCluster(b, config)[0]
			c := leader.client(b)
			for range *benchWorkers {
				startWorker(b, leader.options(), worker.Config{Slots: 1, Memory: 1 << 30})
			}
			eventually(b, "the workers have joined", func() bool { return len(members(b, c).GetWorkers()) == *benchWorkers })
			for b.Loop() {
				digest(b, c, startJob(b, c, jobtest.Options{Runs: tasks}))
			}
			b.ReportMetric(float64(b.N*tasks)/b.Elapsed().Seconds(), "tasks/s")
		})
	}
}

// BenchmarkTinyRun clusters 60 items with one call to a server whose log and store are on disk.
func BenchmarkTinyRun(b *testing.B) {
	c := start(b, Config{Engine: Engine{job.Check, job.Advance, job.Execute}, Store: must(store.OpenDirectory(b.TempDir()))(b)}).client(b)
	members(b, c)
	rows := &concordv1.Rows{Count: 60}
	for i := range 4 * 60 {
		rows.Values = append(rows.Values, float64(i/80*10+i*i%17))
	}
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Cluster{Cluster: &concordv1.ClusterOptions{K: 3}}}
	for b.Loop() {
		must(drain(c.Jobs.Run(b.Context(), &concordv1.RunRequest{Spec: spec, Table: &concordv1.Table{Rows: rows}})))(b)
	}
}

// BenchmarkEmbedded starts a node, runs a job of three tasks that cost nothing, and closes it.
func BenchmarkEmbedded(b *testing.B) {
	for b.Loop() {
		c := client.New(must(embed(Config{Engine: hashEngine}, 0))(b))
		digest(b, c, startJob(b, c, jobtest.Options{Runs: 1}))
		check(b, c.Close())
	}
}
