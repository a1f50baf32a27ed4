package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/concord/concord/client"
)

// clustering is a workload with its true number of clusters.
type clustering struct {
	workload string
	k        int
}

func (c clustering) args(b *bench, options ...string) []string {
	return append([]string{"cluster", b.data(c.workload), "-k", strconv.Itoa(c.k)}, options...)
}

func init() {
	for _, pair := range [][2]clustering{
		{{"blobs100k", 10}, {"blobs1m", 10}}, {{"rings1m", 3}, {"rings10m", 3}}, {{"heavy-500000", 12}, {"heavy-5000000", 12}},
	} {
		register("scale/growth/"+pair[1].workload, func(b *bench) { benchGrowth(b, pair[0], pair[1]) })
	}
	for _, c := range []clustering{{"blobs1m", 10}, {"rings10m", 3}, {"heavy-5000000", 12}, {"many-1000000", 400}} {
		register("scale/serial/"+c.workload, func(b *bench) { benchSerialShare(b, c) })
	}
	register("scale/sample/20000", func(b *bench) {
		benchApproximation(b, []clustering{{"blobs20k", 10}, {"rings20k", 3}, {"fashion20k", 10}, {"tall-20000", 8}, {"heavy-20000", 12}, {"counts-20000", 10}},
			"--sample 5000", "--sample 10000")
	})
	register("scale/sample/large", func(b *bench) {
		benchApproximation(b, []clustering{{"fashion70k", 10}, {"tall-50000", 8}, {"heavy-50000", 12}, {"many-50000", 400}}, "--sample 20000", "--sample 70000")
	})
	for _, c := range []clustering{{"blobs100k", 10}, {"topics-100000", 1000}, {"counts-100000", 10}} {
		register("scale/markers/"+c.workload, func(b *bench) { benchMarkers(b, c) })
	}
	for _, workload := range []string{"fashion70k", "blobs1m", "rings10m"} {
		register("scale/replay/"+workload, func(b *bench) { benchReplay(b, workload) })
	}
	register("scale/long", func(b *bench) {
		ours := b.execute(b.binary, "cluster", b.data("long-100000000"))
		b.check(os.Remove(ours.stdout))
		b.report(ours.cost, "", cost{}, "100 million items of 16 features")
		b.expect(ours.peakMiB <= 1024, "%.0f MiB is over 1 GiB", ours.peakMiB)
	})
	register("scale/matrix", func(b *bench) {
		const wholeMiB = 4.0 * 20000 * 20000 / (1 << 20)
		file := filepath.Join(b.scratch, "matrix.npy")
		defer os.Remove(file)
		ours := b.execute(b.binary, clustering{"blobs20k", 10}.args(b, "--matrix", file)...)
		b.report(ours.cost, "", cost{}, "the matrix has %.0f MiB", wholeMiB)
		b.expect(ours.peakMiB < wholeMiB/2, "%.0f MiB is over half of the matrix", ours.peakMiB)
	})
}

func benchGrowth(b *bench, small, large clustering) {
	before, after := b.concord(small.args(b)...), b.concord(large.args(b)...)
	seconds, peak := after.seconds/before.seconds, after.peakMiB/before.peakMiB
	b.report(after.cost, "", cost{}, "%.1f× the time and %.1f× the memory of a tenth of the items", seconds, peak)
	b.expect(max(seconds, peak) <= 11, "ten times the items cost over eleven times as much")
}

// benchMarkers weighs all that --out adds, of which the markers are a part.
func benchMarkers(b *bench, c clustering) {
	directory := filepath.Join(b.scratch, "described")
	defer os.RemoveAll(directory)
	without, with := b.concord(c.args(b)...), b.concord(c.args(b, "--out", directory)...)
	b.report(with.cost, "", cost{}, "%.2f× the time without --out", with.seconds/without.seconds)
	b.expect(with.seconds < 1.5*without.seconds, "--out adds over half")
}

// benchReplay simulates the default job on many workers, from the processor time of each of its tasks.
func benchReplay(b *bench, workload string) {
	const workers = 32
	var replayed struct{ One, Many float64 }
	b.execute(b.program("replay"), strconv.Itoa(workers), `{"cluster": {}}`, b.data(workload)).decode(b, &replayed)
	b.report(cost{seconds: replayed.Many}, "", cost{}, "simulated on %d one-thread workers: %.1f× as fast as its %.2f s of tasks on one", workers, replayed.One/replayed.Many, replayed.One)
}

// benchSerialShare runs a job on a server with one thread, so that its tasks' times add up.
func benchSerialShare(b *bench, c clustering) {
	b.serveOn(1, func(_ *client.Client, nodes []served) {
		node := nodes[0]
		b.check(os.Setenv("CONCORD_TOKEN", node.client.Token))
		defer os.Unsetenv("CONCORD_TOKEN")
		ours := b.concord(c.args(b, "--server", node.client.Servers[0])...)
		serial, spread := b.metric(node, `concord_task_seconds_total{slot="coordinator"}`), b.metric(node, `concord_task_seconds_total{slot="worker"}`)
		b.report(cost{seconds: ours.seconds}, "", cost{}, "%.2f of the tasks' %.2f s are the coordinator's: %.1f%%", serial, serial+spread, 100*serial/(serial+spread))
		b.expect(serial < 0.1*(serial+spread), "the coordinator's share is over 10%%")
	}, "GOMAXPROCS=1")
}

// benchApproximation compares the mean NMI under each of some options with that of the exact tree.
func benchApproximation(b *bench, all []clustering, options ...string) {
	exact := 0.0
	for i, option := range append([]string{"--exact"}, options...) {
		var spent cost
		var mean float64
		var each []string
		for _, c := range all {
			run := b.execute(b.binary, c.args(b, strings.Fields(option)...)...)
			nmi := b.score(run.stdout, b.workload(c.workload+".labels")).NMI
			spent, mean, each = cost{spent.seconds + run.seconds, max(spent.peakMiB, run.peakMiB)}, mean+nmi/float64(len(all)), append(each, fmt.Sprintf("%.3f", nmi))
		}
		if i == 0 {
			exact = mean
		}
		b.report(spent, "", cost{}, "%s: mean NMI %.4f of %s", option, mean, strings.Join(each, ", "))
		b.expect(mean >= exact-0.01, "%s loses over 0.01", option)
	}
}
