package server

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/concord/concord/worker"

	"github.com/concord/concord/client"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/job/jobtest"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// doomed is a lone coordinator whose tasks of one seed never end.
type doomed struct {
	*testNode
	t       *testing.T
	started chan struct{}
}

const deadlySeed = 13

func startDoomed(t *testing.T, engine Engine) *doomed {
	d, execute := &doomed{t: t, started: make(chan struct{})}, engine.Execute
	engine.Execute = func(ctx context.Context, blobs plan.Blobs, task *nodev1.Task) (*nodev1.TaskOutput, error) {
		if task.GetWork().GetSpec().GetSeed() != deadlySeed {
			return execute(ctx, blobs, task)
		}
		select {
		case d.started <- struct{}{}:
		case <-ctx.Done():
		}
		<-ctx.Done()
		return nil, ctx.Err()
	}
	d.testNode = start(t, Config{Engine: engine})
	eventually(t, "the format has been raised", func() bool { return d.describe(t).GetFormat() == state.Format })
	return d
}

// restart waits for a deadly task, and starts the coordinator again: after a crash, from its disk as that was then.
func (d *doomed) restart(crash bool) {
	<-d.started
	config := d.Config
	if crash {
		config.Data = d.t.TempDir()
		check(d.t, os.CopyFS(config.Data, os.DirFS(d.Data)))
	}
	check(d.t, d.stop())
	d.testNode = start(d.t, config)
}

// deaths counts the leader that began the work, and the three that took it over.
const deaths = 4

func TestAJobThatKillsItsLeadersIsGivenUp(t *testing.T) {
	t.Parallel()
	d := startDoomed(t, hashEngine)
	id := startJob(t, d.client(t), jobtest.Options{Runs: 1, Seed: deadlySeed})
	for range deaths + 1 {
		d.restart(false) // which is no death
	}
	for range deaths - 1 {
		d.restart(true)
	}
	c, options := d.client(t), jobtest.Options{Runs: 3}
	wantFailure(t, jobFailure(t, c, id), failure.TaskFailed, "3 leaders in a row were lost")
	checkDigest(t, c, startJob(t, c, options), options)
}

func TestAJobThatOnlyWaitsIsNotBlamed(t *testing.T) {
	t.Parallel()
	n, options := start(t, Config{NoWorker: true}), jobtest.Options{Runs: 2}
	id := startJob(t, n.client(t), options)
	for range deaths + 1 {
		eventually(t, "the job waits for a worker", func() bool {
			return must(n.client(t).Jobs.GetJob(t.Context(), &concordv1.GetJobRequest{Job: id}))(t).GetJob().GetProgress().GetStage() == jobtest.Run
		})
		config := n.Config
		config.Data = t.TempDir()
		check(t, os.CopyFS(config.Data, os.DirFS(n.Data)))
		check(t, n.stop())
		n = start(t, config)
	}
	startWorker(t, n.options(), worker.Config{})
	checkDigest(t, n.client(t), id, options)
}

func TestAStreamThatKillsItsLeadersIsGivenUp(t *testing.T) {
	t.Parallel()
	ctx, d := t.Context(), startDoomed(t, realEngine)
	must(d.client(t).CreateStream(ctx, client.StreamRequest{Name: "s", Options: &concordv1.StreamOptions{K: 2, Seed: deadlySeed}}))(t)
	sending, stopSending := context.WithCancel(ctx)
	defer stopSending()
	p := d.client(t).Produce(sending, "s", client.ProducerOptions{})
	check(t, p.Send(&client.Chunk{Rows: 100, Float64: noise(200)}))
	p.CloseSend()
	problem := func() string {
		return must(d.client(t).Streams.GetStream(ctx, &concordv1.GetStreamRequest{Stream: "s"}))(t).GetStream().GetProblem()
	}
	for range deaths {
		d.restart(true)
		stopSending()
		problem() // opens the stream
	}
	eventually(t, "the refit is given up", func() bool { return strings.Contains(problem(), "3 leaders in a row were lost") })
	check(t, d.client(t).DeleteStream(ctx, "s"))
}
