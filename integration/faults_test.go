//go:build unix

package integration

import (
	"bytes"
	"context"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/concord/concord/internal/testenv"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// fault harms a cluster, through its leader or otherwise, and returns what mends it.
type fault struct {
	name    string
	inflict func(c *cluster, leader *coordinator) (mend func())
}

var (
	killWorker = fault{"kill a worker", func(c *cluster, _ *coordinator) func() {
		last := c.workers[len(c.workers)-1]
		last.kill()
		return last.start
	}}
	pauseWorker = fault{"pause a worker", func(c *cluster, _ *coordinator) func() { return pause(c.workers[0]) }}
	killLeader  = fault{"kill the leader", func(_ *cluster, leader *coordinator) func() {
		leader.kill()
		return leader.start
	}}
	wipeLeader = fault{"wipe the leader", func(c *cluster, leader *coordinator) func() {
		leader.kill()
		check(c.tb, os.RemoveAll(leader.data))
		return leader.start
	}}
	killAll = fault{"kill all coordinators", func(c *cluster, _ *coordinator) func() {
		for _, n := range c.coordinators {
			n.signal(syscall.SIGKILL)
		}
		for _, n := range c.coordinators {
			n.kill()
			n.start()
		}
		return func() {}
	}}
	pauseLeader = fault{"pause the leader", func(_ *cluster, leader *coordinator) func() { return pause(leader.process) }}
	cutLeader   = fault{"cut off the leader", func(c *cluster, leader *coordinator) func() {
		c.network.cut.Store(leader.advertised)
		return func() { c.network.cut.Store("") }
	}}
)

func pause(p *process) (resume func()) {
	p.signal(syscall.SIGSTOP)
	return func() { p.signal(syscall.SIGCONT) }
}

// longJob has a dozen tasks or so, and takes under a second of one core.
func longJob(t *testing.T) (args []string, embedded []byte) {
	if testing.Short() {
		t.Skip("only drives other processes")
	}
	args = []string{"cluster", writeTable(t, 1000, 128), "-k", "3", "--runs", "400", "--method", "average", "--pca", "off"}
	embedded, err := output(concord(t, args...))
	check(t, err)
	return args, embedded
}

// progress returns how far the only job has come, as one coordinator tells it, or nil.
func (n *coordinator) progress() *concordv1.Progress {
	ctx, cancel := context.WithTimeout(n.tb.Context(), 300*time.Millisecond)
	defer cancel()
	response, _ := n.alone.Jobs.ListJobs(ctx, &concordv1.ListJobsRequest{})
	if len(response.GetJobs()) == 0 {
		return nil
	}
	return response.GetJobs()[0].GetProgress()
}

// interrupt is interruptWhen once some of the runs are done and several are not.
func (c *cluster) interrupt(args []string, want []byte, harm func(leader *coordinator)) {
	c.interruptWhen(args, want, harm, func(p *concordv1.Progress) bool {
		return p.GetStage() == "runs" && p.GetTasksDone() > 0 && p.GetTasks()-p.GetTasksDone() > 3
	})
}

// interruptWhen runs the command against the cluster, and calls harm once
// the job's progress is due. Until then the workers go in short steps, so
// that no machine is too fast for it; if a loaded one misses the moment, it runs it again.
// Every output, harmed or not, must be want.
func (c *cluster) interruptWhen(args []string, want []byte, harm func(leader *coordinator), due func(*concordv1.Progress) bool) {
	leader := c.awaitHealth()
	var got []byte
	ended := make(chan error, 1)
	start := func() {
		command := concord(c.tb, append(slices.Clone(args), "--server", c.servers())...)
		go func() {
			var err error
			got, err = output(command)
			ended <- err
		}()
	}
	compare := func(err error) {
		check(c.tb, err)
		if !bytes.Equal(got, want) || len(got) == 0 {
			c.tb.Error("the result is not that of the embedded run")
		}
	}
	start()
	var seen *concordv1.Progress
	eventually(c.tb, "the harm is due", func() bool {
		if len(ended) > 0 {
			compare(<-ended)
			start()
		}
		c.signalWorkers(syscall.SIGCONT)
		time.Sleep(10 * time.Millisecond)
		c.signalWorkers(syscall.SIGSTOP)
		seen = leader.progress()
		return due(seen)
	})
	c.tb.Logf("harm after %d of %d tasks", seen.GetTasksDone(), seen.GetTasks())
	c.signalWorkers(syscall.SIGCONT)
	harm(leader)
	select {
	case err := <-ended:
		compare(err)
	case <-time.After(time.Minute):
		c.tb.Fatal("the client is still waiting")
	}
}

func (c *cluster) signalWorkers(signal syscall.Signal) {
	for _, w := range c.workers {
		w.signal(signal)
	}
}

// Nothing is mended until the client has its result.
func TestClientGetsTheEmbeddedBytesThroughAFault(t *testing.T) {
	args, want := longJob(t)
	for _, f := range []fault{killWorker, pauseWorker, killLeader, wipeLeader, killAll, pauseLeader, cutLeader} {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			c := startCluster(t, layout{coordinators: 3, workers: 2, cuttable: true})
			var mend func()
			c.interrupt(args, want, func(leader *coordinator) { mend = f.inflict(c, leader) })
			mend()
			c.awaitHealth()
		})
	}
	t.Run("kill a lone coordinator", func(t *testing.T) {
		t.Parallel()
		c := startCluster(t, layout{coordinators: 1, workers: 1})
		c.interrupt(args, want, func(leader *coordinator) { killAll.inflict(c, leader) })
	})
	t.Run("stop the leader and a worker politely", func(t *testing.T) {
		t.Parallel()
		c := startCluster(t, layout{coordinators: 3, workers: 2})
		c.interrupt(args, want, func(leader *coordinator) {
			c.workers[0].stop()
			leader.stop()
		})
	})
}

func TestEveryStageSurvivesTheLossOfItsOnlyWorker(t *testing.T) {
	if testing.Short() {
		t.Skip("only drives other processes")
	}
	table := writeTable(t, 5200, 12) // enough items for workers to share the consensus
	clustering := []string{"cluster", table, "--runs", "20"}
	for _, step := range []struct {
		name, stage string
		tasks       int32
		args        []string
	}{
		{"preparing", "prepare", 1, clustering},
		{"selecting", "consensus", 1, clustering},
		{"the halves", "consensus", 3, clustering},
		{"kmeans", "kmeans", 1, []string{"kmeans", table, "-k", "200"}},
	} {
		t.Run(step.name, func(t *testing.T) {
			t.Parallel()
			want, err := output(concord(t, step.args...))
			check(t, err)
			c := startCluster(t, layout{coordinators: 1, workers: 1})
			c.interruptWhen(step.args, want, func(leader *coordinator) { killWorker.inflict(c, leader)() }, func(p *concordv1.Progress) bool {
				return p.GetStage() == step.stage && p.GetTasks() == step.tasks && p.GetWaiting() == ""
			})
		})
	}
}

func TestClusterOnS3SurvivesItsLeaderAndFreesTheSpace(t *testing.T) {
	args, want := longJob(t)
	c := startCluster(t, layout{coordinators: 3, workers: 1, store: "s3://" + testenv.S3(t) + "/cluster"})
	c.interrupt(args, want, func(leader *coordinator) { leader.kill() })
	eventually(t, "the store is empty", func() bool { return c.blobs() == 0 })
}
