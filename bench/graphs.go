package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func init() {
	clusterings := filepath.Join("examples", "clusterings.csv")
	for _, args := range [][]string{
		{"combine", clusterings, "-k", "3"},
	} {
		register(args[0]+"/tiny", func(b *bench) {
			ours := b.concord(args...)
			b.report(ours.cost, "", cost{}, "60 items")
			b.expect(ours.seconds <= 0.05, "%.0f ms is over 50", 1000*ours.seconds)
		})
	}
	for _, method := range []string{"average", "auto", "lwea", "spectral", "cspa", "hgpa", "mcla"} {
		register("combine/fine20k/"+method, func(b *bench) { benchCombine(b, method) })
	}
	register("combine/noisy1m", func(b *bench) {
		truth := b.workload("blobs1m.labels")
		ours := b.concord("combine", madeOnce(b, "noisy1m.npy", "noisy", truth, "30"), "-k", "10")
		b.report(ours.cost, "", cost{}, "ARI %.4f, 30 noisy copies", b.score(ours.stdout, truth).ARI)
	})
	for _, workload := range []string{"blobs20k", "rings20k", "fashion20k"} {
		for _, k := range []string{"2", "10", "50"} {
			register("combine/metis/"+workload+"/"+k, func(b *bench) { benchCut(b, workload, k) })
		}
	}
}

func graphPeer(b *bench, args ...string) (report map[string]float64, c cost) {
	run := b.execute(b.python, append([]string{filepath.Join("bench", "peers", "graphs.py")}, args...)...)
	run.decode(b, &report)
	return report, cost{report["seconds"], run.peakMiB}
}

// madeOnce returns the path of a workload that a task of the peers' script writes.
func madeOnce(b *bench, name string, task ...string) string {
	path := filepath.Join(b.work, name)
	if _, err := os.Stat(path); err != nil {
		partial := filepath.Join(b.work, "partial-"+name)
		graphPeer(b, append(task, partial)...)
		b.check(os.Rename(partial, path))
	}
	return path
}

// ensembleOf returns a file of K-means runs on the first items of a workload.
func ensembleOf(b *bench, workload, items, runs, k string) string {
	return madeOnce(b, strings.Join([]string{workload, items, runs, k}, "-")+".csv", "ensemble", b.workload(workload+".npy"), items, runs, k)
}

func benchCombine(b *bench, method string) {
	labels, truth := ensembleOf(b, "blobs20k", "20000", "100", "500"), b.workload("blobs20k.labels")
	ours := b.concord("combine", labels, "-k", "10", "--method", method)
	notes := fmt.Sprintf("ARI %.4f", b.score(ours.stdout, truth).ARI)
	if b.alone || method != "average" {
		b.report(ours.cost, "", cost{}, "%s", notes)
		return
	}
	result := filepath.Join(b.scratch, "peer.txt")
	_, theirs := graphPeer(b, "average", labels, "10", result)
	b.report(ours.cost, "SciPy and fastcluster", theirs, "%s and %.4f", notes, b.score(result, truth).ARI)
	b.expect(theirs.seconds >= 2*ours.seconds, "the lead is under 2×")
}

// benchCut compares CSPA's cut with that of gpmetis, which is handed the graph ready made.
func benchCut(b *bench, workload, k string) {
	labels := ensembleOf(b, workload, "5000", "30", "100")
	ours := b.concord("combine", labels, "-k", k, "--method", "cspa", "--balance", "0.03")
	if b.alone {
		b.report(ours.cost, "", cost{}, "5,000 items")
		return
	}
	cut, theirs := graphPeer(b, "metis", labels, k, ours.stdout, filepath.Join(b.scratch, "graph"))
	b.report(ours.cost, "gpmetis", cost{seconds: theirs.seconds}, "cut %.3f of theirs, balance %.3f and %.3f", cut["ours"]/cut["theirs"], cut["ours_balance"], cut["theirs_balance"])
	b.expect(cut["ours"] <= 1.05*cut["theirs"], "the cut is over 5%% larger")
}
