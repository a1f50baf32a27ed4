package main

import (
	"path/filepath"
	"strconv"
)

func init() {
	register("quality/fashion70k", beyondOneRun{workload: "fashion70k", k: 10, gain: 0.08, peakMiB: 1024}.run)
	register("quality/topics", beyondOneRun{workload: "topics-1000000", k: 1000, options: []string{"--metric", "cosine"}, lead: 1, peakMiB: 4096}.run)
}

// beyondOneRun sets the main job beside what most people run: one K-means of scikit-learn.
type beyondOneRun struct {
	workload   string
	k          int
	options    []string
	gain, lead float64 // the least that we accept, in NMI and as a ratio of times
	peakMiB    float64
}

func (r beyondOneRun) run(b *bench) {
	data, truth, k := b.data(r.workload), b.workload(r.workload+".labels"), strconv.Itoa(r.k)
	ours := b.concord(append([]string{"cluster", data, "-k", k}, r.options...)...)
	nmi := b.score(ours.stdout, truth).NMI
	b.expect(ours.peakMiB <= r.peakMiB, "%.0f MiB is over %.0f", ours.peakMiB, r.peakMiB)
	if b.alone {
		b.report(ours.cost, "", cost{}, "NMI %.4f", nmi)
		return
	}
	var peer struct{ Seconds float64 }
	labels := filepath.Join(b.scratch, "peer.txt")
	theirs := b.execute(b.python, peerScript("kmeans.py"), data, k, labels)
	theirs.decode(b, &peer)
	peerNMI := b.score(labels, truth).NMI
	b.report(ours.cost, "one K-means", cost{peer.Seconds, theirs.peakMiB}, "NMI %.4f and %.4f", nmi, peerNMI)
	b.expect(nmi > peerNMI+r.gain, "our NMI is not over %g above the peer's", r.gain)
	b.expect(peer.Seconds >= r.lead*ours.seconds, "the lead is under %g×", r.lead)
}
