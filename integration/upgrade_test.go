//go:build unix

package integration

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/testenv"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// traffic is callers who each repeat one kind of call, and of whom none may see an error.
type traffic struct {
	tb      testing.TB
	callers []*caller
	stop    func()
	items   int // that have been sent to the stream
}

type caller struct {
	name    string
	call    func(context.Context) error
	done    atomic.Int64
	longest time.Duration
}

// startTraffic runs jobs, predicts with a model that the first build made, and feeds a stream.
func startTraffic(c *cluster) *traffic {
	tb, l, r := c.tb, &traffic{tb: c.tb}, rand.New(rand.NewPCG(1, 2))
	values := numberedBatch(r, 0, 100).Float64
	request := func() client.Request {
		options := &concordv1.ClusterOptions{K: 2, Runs: 8, Method: "average"}
		return client.Request{Spec: &concordv1.JobSpec{Kind: &concordv1.JobSpec_Cluster{Cluster: options}}, Data: client.Matrix(values, 2)}
	}
	fitted, err := c.client.Start(tb.Context(), request())
	check(tb, err)
	_, err = c.client.Wait(tb.Context(), fitted.GetId(), nil)
	check(tb, err)
	_, err = c.client.CreateStream(tb.Context(), client.StreamRequest{Name: "s", Options: &concordv1.StreamOptions{K: 2, Sample: 100, Runs: 4}})
	check(tb, err)
	producer := c.client.Produce(tb.Context(), "s", client.ProducerOptions{})

	l.callers = []*caller{
		{name: "job", call: func(ctx context.Context) error {
			return c.client.Run(ctx, request(), func(job *concordv1.Job) error {
				return c.client.Read(ctx, job.GetId(), "", func(chunk *concordv1.ResultChunk) error { return checkGroups(chunk.GetLabels()) })
			})
		}},
		{name: "prediction", call: func(ctx context.Context) error {
			return c.client.Predict(ctx, fitted.GetId(), client.Matrix(values, 2), func(r *concordv1.PredictResponse) error { return checkGroups(r.GetLabels()) })
		}},
		{name: "batch", call: func(context.Context) error {
			labelled, err := producer.Label(numberedBatch(r, l.items, 100))
			if err != nil {
				return err
			}
			if labelled.GetOffset() != int64(l.items) {
				return fmt.Errorf("it is at offset %d, after %d items", labelled.GetOffset(), l.items)
			}
			l.items += 100
			return checkGroups(labelled.GetLabels())
		}},
	}
	var stopped atomic.Bool
	var callers sync.WaitGroup
	for _, each := range l.callers {
		callers.Go(func() {
			for ; !stopped.Load(); time.Sleep(20 * time.Millisecond) {
				start := time.Now()
				if err := each.call(tb.Context()); err != nil {
					tb.Errorf("a %s failed: %v", each.name, err)
					return
				}
				each.longest = max(each.longest, time.Since(start))
				each.done.Add(1)
			}
		})
	}
	l.stop = func() {
		stopped.Store(true)
		callers.Wait()
	}
	tb.Cleanup(l.stop)
	return l
}

// checkGroups refuses labels that do not alternate between two clusters, as those of numberedBatch must.
func checkGroups(labels *concordv1.Labels) error {
	clusters := labels.GetClusters()
	if len(clusters) != 100 || clusters[0] == clusters[1] || !slices.Equal(clusters, slices.Repeat(clusters[:2], 50)) {
		return fmt.Errorf("the clusters are %v", clusters)
	}
	return nil
}

// awaitCalls returns once each caller has begun and finished another call.
func (l *traffic) awaitCalls() {
	for _, each := range l.callers {
		enough := each.done.Load() + 2
		eventually(l.tb, "another "+each.name+" is done", func() bool { return each.done.Load() >= enough || l.tb.Failed() })
	}
}

// upgrade follows docs/operation.md under load. It begins with the leader, which is the hardest order.
// Before it restarts the last coordinator, it calls nearlyDone with that one.
func upgrade(tb testing.TB, from, to string, nearlyDone func(c *cluster, last *coordinator)) *traffic {
	c := startCluster(tb, layout{coordinators: 3, workers: 2, program: from})
	l := startTraffic(c)
	l.awaitCalls()
	restart := func(p *process) {
		p.stop()
		p.program = to
		p.start()
	}
	restart(c.workers[0])
	l.awaitCalls()
	c.workers = c.workers[1:] // an older leader does not list the one that waits
	first := slices.Index(c.coordinators, c.awaitHealth())
	for i := range c.coordinators {
		n := c.coordinators[(first+i)%len(c.coordinators)]
		if i == len(c.coordinators)-1 {
			nearlyDone(c, n)
		}
		restart(n.process)
		c.awaitHealth()
		l.awaitCalls()
	}
	eventually(tb, "the old worker waits, and the new one works", func() bool {
		workers := c.coordinators[0].members().GetWorkers()
		return len(workers) == 2 && workers[0].GetWaiting() != workers[1].GetWaiting()
	})
	restart(c.workers[0])
	l.awaitCalls()
	l.stop()
	stream, err := c.client.Streams.GetStream(tb.Context(), &concordv1.GetStreamRequest{Stream: "s"})
	if check(tb, err); stream.GetStream().GetItems() != int64(l.items) {
		tb.Errorf("the stream has %d items, and was sent %d", stream.GetStream().GetItems(), l.items)
	}
	eventually(tb, "the format is this build's", func() bool { return c.logged("raised the cluster's format") })
	return l
}

func (c *cluster) logged(message string) bool {
	return slices.ContainsFunc(c.coordinators, func(n *coordinator) bool {
		log, err := os.ReadFile(n.log)
		check(c.tb, err)
		return strings.Contains(string(log), message)
	})
}

func TestARollingUpgradeFromTheLastReleaseFailsNoCall(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("only drives other processes")
	}
	upgrade(t, testenv.ReleasedConcord(t), testenv.Concord(t), func(c *cluster, last *coordinator) {
		if leader := c.awaitHealth(); leader != last || c.logged("raised the cluster's format") {
			t.Errorf("%s leads, or the format has risen, while %s has yet to be upgraded", leader.address, last.address)
		}
	})
}

func TestARollingUpgradeBetweenNewBuildsFailsNoCall(t *testing.T) {
	t.Parallel()
	upgrade(t, testenv.OtherConcord(t), testenv.Concord(t), func(*cluster, *coordinator) {})
}

// BenchmarkRollingUpgrade reports the longest call during an upgrade between new builds. A job counts as one call.
func BenchmarkRollingUpgrade(b *testing.B) {
	longest := map[string]time.Duration{}
	for b.Loop() {
		for _, each := range upgrade(b, testenv.OtherConcord(b), testenv.Concord(b), func(*cluster, *coordinator) {}).callers {
			longest[each.name] = max(longest[each.name], each.longest)
		}
	}
	for name, took := range longest {
		b.ReportMetric(took.Seconds(), name+"-s")
	}
}
