package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/num/score"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func init() {
	for _, name := range []string{"pendigits", "optdigits"} {
		for _, k := range []int32{10, 0} {
			register(fmt.Sprintf("stream/steady/%s/k%d", name, k), func(b *bench) { steadyStream(b, name, k) })
		}
	}
}

// steadyStream compares means, as on real data the seed and the order of the items move either side's ARI
// by more than the margin.
func steadyStream(b *bench, name string, k int32) {
	const seeds = 6
	var streamed, batched float64
	start, events := time.Now(), 0
	for seed := range uint64(seeds) {
		ours, batch, more := turnWindowOver(b, name, k, seed)
		streamed, batched, events = streamed+ours/seeds, batched+batch/seeds, events+more
	}
	b.report(cost{seconds: time.Since(start).Seconds()}, "", cost{}, "ARI %.3f, and %.3f in a batch; %d events", streamed, batched, events)
	b.expect(streamed >= batched-0.03, "the ARI is over 0.03 below the batch's")
	b.expect(events == 0, "a steady stream had events")
}

// turnWindowOver sends real data in a random order through a window of half of it, which
// turns over in eight refits, and scores the last window and a batch job on the same items.
func turnWindowOver(b *bench, name string, k int32, seed uint64) (streamed, batched float64, events int) {
	const refits = 8
	path := b.publicData("real", name)
	rows, classes := b.numbers(path+".csv.gz"), b.numbers(path+".labels")
	rand.New(rand.NewPCG(seed, 1)).Shuffle(len(rows), func(i, j int) {
		rows[i], rows[j], classes[i], classes[j] = rows[j], rows[i], classes[j], classes[i]
	})
	step := len(rows) / 2 / refits
	window := refits * step
	var truth, ours, batch []int32
	for _, class := range classes[window : 2*window] {
		truth = append(truth, int32(class[0]))
	}
	b.serveOn(1, func(c *client.Client, _ []served) {
		stream, err := c.CreateStream(b.ctx, client.StreamRequest{Name: "steady", Options: &concordv1.StreamOptions{K: k, Window: int32(window), Seed: seed}})
		b.check(err)
		var seen int64
		for lo, hi := 0, window; hi <= 2*window; lo, hi = hi, hi+step {
			b.check(c.Feed(b.ctx, stream, client.Rows(rows[lo:hi]), func(client.Labelled) error { return nil }))
			err := c.WatchStream(b.ctx, "steady", seen, func(v *concordv1.StreamVersion) error {
				if seen = v.GetNumber(); lo > 0 {
					events += len(v.GetEvents())
				}
				if v.GetTrainedTo() == int64(hi) {
					return io.EOF
				}
				return nil
			})
			if !errors.Is(err, io.EOF) {
				b.check(err)
			}
		}
		b.check(c.ReadLabels(b.ctx, "steady", func(labels *concordv1.Labels, _ int64) error {
			ours = append(ours, labels.GetClusters()...)
			return nil
		}))
		spec := &concordv1.JobSpec{Seed: seed, Kind: &concordv1.JobSpec_Cluster{Cluster: &concordv1.ClusterOptions{K: k}}}
		b.check(c.Run(b.ctx, client.Request{Spec: spec, Data: client.Rows(rows[window : 2*window])}, func(job *concordv1.Job) error {
			return c.Read(b.ctx, job.GetId(), "", func(chunk *concordv1.ResultChunk) error {
				batch = append(batch, chunk.GetLabels().GetClusters()...)
				return nil
			})
		}))
	})
	return score.ARI(ours, truth, nil), score.ARI(batch, truth, nil), events
}

// numbers reads a small file of numbers.
func (b *bench) numbers(path string) [][]float64 {
	file, err := table.Open([]string{path}, table.Options{ID: "none"})
	b.check(err)
	defer file.Close()
	chunk, err := table.ReadAll(file)
	b.check(err)
	width, _ := file.Schema().Widths()
	return slices.Collect(slices.Chunk(chunk.Float64, width))
}
