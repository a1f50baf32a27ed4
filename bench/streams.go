package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/num/score"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const (
	streamBatchRows = 1000
	streamWindow    = 100_000
)

func init() {
	for _, coordinators := range []int{1, 3} {
		for _, feed := range []streamFeed{
			{"blobs16", coordinators, blobItems(16, 200), 10, 3_000_000, 100_000},
			{"blobs768", coordinators, blobItems(768, 20), 10, 400_000, 20_000},
			{"rings", coordinators, ringItems, 3, 3_000_000, 100_000},
		} {
			register(fmt.Sprintf("stream/%s-on-%d", feed.name, coordinators), feed.run)
		}
		register(fmt.Sprintf("stream/single-on-%d", coordinators), func(b *bench) { singleItems(b, coordinators) })
	}
	// Batches of 16 features go through the store, and those of 2 through the log.
	register("stream/flat/blobs16", func(b *bench) { flatStream(b, blobItems(16, 200)(), 10) })
	register("stream/flat/rings", func(b *bench) { flatStream(b, ringItems(), 3) })
}

// items is a pool of batches that a stream is fed over and over, and their true clusters.
type items struct {
	features int
	cells    []float32
	truth    []int32
}

func (it items) rows(first, count int) (*client.Chunk, []int32) {
	first %= len(it.truth)
	return &client.Chunk{Rows: count, Float32: it.cells[first*it.features : (first+count)*it.features]}, it.truth[first : first+count]
}

// blobItems is ten round clusters.
func blobItems(features, batches int) func() items {
	return func() items {
		r, it := rand.New(rand.NewPCG(1, 1)), items{features: features}
		centers := make([]float64, 10*features)
		for i := range centers {
			centers[i] = r.NormFloat64() * 12 / math.Sqrt(float64(features))
		}
		for range batches * streamBatchRows {
			c := r.IntN(10)
			for _, center := range centers[c*features : (c+1)*features] {
				it.cells = append(it.cells, float32(center+r.NormFloat64()))
			}
			it.truth = append(it.truth, int32(c))
		}
		return it
	}
}

// ringItems is three rings, one within another.
func ringItems() items {
	r, it := rand.New(rand.NewPCG(1, 1)), items{features: 2}
	for range 200 * streamBatchRows {
		c := r.IntN(3)
		sin, cos := math.Sincos(2 * math.Pi * r.Float64())
		radius := float64(1+2*c) + 0.15*r.NormFloat64()
		it.cells, it.truth = append(it.cells, float32(radius*cos), float32(radius*sin)), append(it.truth, int32(c))
	}
	return it
}

func (b *bench) newStream(c *client.Client, k, window int) *client.Producer {
	stream, err := c.CreateStream(b.ctx, client.StreamRequest{Name: "bench", Options: &concordv1.StreamOptions{K: int32(k), Window: int32(window)}})
	b.check(err)
	return c.Produce(b.ctx, stream.GetId(), client.ProducerOptions{})
}

// pump sends batches as fast as the stream takes them, and hands over each one's labels with its place.
func (b *bench) pump(p *client.Producer, it items, rows int, handle func(first int, l client.Labelled)) {
	go func() {
		defer p.CloseSend()
		for first := 0; first < rows; first += streamBatchRows {
			if chunk, _ := it.rows(first, streamBatchRows); p.Send(chunk) != nil {
				return
			}
		}
	}()
	for first := 0; ; first += streamBatchRows {
		l, err := p.Receive()
		if errors.Is(err, io.EOF) {
			return
		}
		b.check(err)
		handle(first, l)
	}
}

// streamFeed is one producer that never waits, from an empty stream to the last label.
type streamFeed struct {
	name         string
	coordinators int
	items        func() items
	k, rows      int
	least        float64 // items a second, on one coordinator
}

func (f streamFeed) run(b *bench) {
	it := f.items()
	var ours cost
	var labels, truth []int32
	var version int64
	b.serveOn(f.coordinators, func(c *client.Client, _ []served) {
		p, start := b.newStream(c, f.k, streamWindow), time.Now()
		b.pump(p, it, f.rows, func(first int, l client.Labelled) {
			if version = l.GetVersion(); first >= f.rows-streamWindow {
				_, known := it.rows(first, streamBatchRows)
				labels, truth = append(labels, l.GetLabels().GetClusters()...), append(truth, known...)
			}
		})
		ours.seconds = time.Since(start).Seconds()
	})
	rate, ari := float64(f.rows)/ours.seconds, score.ARI(labels, truth, nil)
	b.expect(f.coordinators > 1 || rate >= f.least, "%.0f items a second is under %.0f", rate, f.least)
	b.expect(ari >= 0.97 && version > 1, "ARI %.3f, at version %d", ari, version)
	if b.alone || f.coordinators > 1 {
		b.report(ours, "", cost{}, "%.0f items/s, ARI %.3f, %d versions", rate, ari, version)
		return
	}
	cells, known := filepath.Join(b.scratch, "cells"), filepath.Join(b.scratch, "truth")
	b.check(errors.Join(os.WriteFile(cells, packed.Bytes(it.cells), 0o600), os.WriteFile(known, packed.Bytes(it.truth), 0o600)))
	var peer struct{ Seconds, ARI float64 }
	b.execute(b.python, peerScript("minibatch.py"), cells, known, strconv.Itoa(f.k), strconv.Itoa(f.rows)).decode(b, &peer)
	b.report(ours, "MiniBatchKMeans", cost{seconds: peer.Seconds}, "%.0f and %.0f items/s, ARI %.3f and %.3f, %d versions",
		rate, float64(f.rows)/peer.Seconds, ari, peer.ARI, version)
}

// singleItems times one item after another, while a second producer keeps the refits coming.
func singleItems(b *bench, coordinators int) {
	const span, otherPause = 5 * time.Second, 50 * time.Millisecond
	it := blobItems(16, 200)()
	b.serveOn(coordinators, func(c *client.Client, _ []served) {
		b.pump(b.newStream(c, 10, streamWindow), it, streamWindow, func(int, client.Labelled) {})
		single, other := c.Produce(b.ctx, "bench", client.ProducerOptions{}), c.Produce(b.ctx, "bench", client.ProducerOptions{})
		defer single.CloseSend()
		start := time.Now()
		go func() {
			defer other.CloseSend()
			for first := streamWindow; time.Since(start) < span; first += streamBatchRows {
				chunk, _ := it.rows(first, streamBatchRows)
				if _, err := other.Label(chunk); err != nil {
					return // as the timed one will
				}
				time.Sleep(otherPause)
			}
		}()
		var times []float64
		versions := map[int64]bool{}
		for time.Since(start) < span {
			chunk, _ := it.rows(len(times), 1)
			sent := time.Now()
			l, err := single.Label(chunk)
			b.check(err)
			times, versions[l.GetVersion()] = append(times, time.Since(sent).Seconds()), true
		}
		slices.Sort(times)
		slow := times[len(times)*99/100]
		b.report(cost{seconds: slow}, "", cost{}, "99th percentile of %d; median %.2f ms, longest %.1f ms, %d versions",
			len(times), 1000*times[len(times)/2], 1000*times[len(times)-1], len(versions))
		b.expect(coordinators > 1 || slow <= 0.010, "%.1f ms is over 10", 1000*slow)
		b.expect(len(versions) > 1, "no refit came")
	})
}

// flatStream compares the highest use of memory and disk in the second and in the last quarter of 20 million items.
func flatStream(b *bench, it items, k int) {
	const rows, every = 20_000_000, 200_000
	var memory, log, store [4]float64
	b.serveOn(1, func(c *client.Client, nodes []served) {
		p, start := b.newStream(c, k, streamWindow), time.Now()
		b.pump(p, it, rows, func(first int, _ client.Labelled) {
			if quarter := 4 * first / rows; first%every == 0 {
				memory[quarter] = max(memory[quarter], residentMiB(nodes[0].pid))
				log[quarter], store[quarter] = max(log[quarter], treeMiB(nodes[0].data)), max(store[quarter], treeMiB(nodes[0].store))
			}
		})
		b.report(cost{time.Since(start).Seconds(), slices.Max(memory[:])}, "", cost{}, "MiB by quarter: memory %.0f, log %.0f, store %.0f", memory, log, store)
	})
	for name, use := range map[string][4]float64{"memory": memory, "log": log, "store": store} {
		b.expect(use[3] <= 1.3*use[1]+16, "the %s grew from %.0f to %.0f MiB", name, use[1], use[3])
	}
}

// residentMiB returns 0 where there is no /proc.
func residentMiB(pid int) float64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	var size, resident int
	_, _ = fmt.Fscan(strings.NewReader(string(text)), &size, &resident)
	return float64(resident*os.Getpagesize()) / (1 << 20)
}

// treeMiB adds up the files under a directory, but for those that go meanwhile.
func treeMiB(directory string) (size float64) {
	_ = filepath.WalkDir(directory, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				size += float64(info.Size()) / (1 << 20)
			}
		}
		return nil
	})
	return size
}
