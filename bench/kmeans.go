package main

import (
	"fmt"
	"path/filepath"
	"strconv"
)

func init() {
	for _, work := range []partitioning{
		{"blobs1m", 10}, {"rings10m", 10}, {"fashion70k", 10}, {"genes1k", 50}, {"blobs100k", 300}, {"fashion20k", 200},
	} {
		register(fmt.Sprintf("kmeans/%s/%d", work.workload, work.k), work.run)
	}
}

// partitioning is one K-means with each side's defaults.
type partitioning struct {
	workload string
	k        int
}

func (p partitioning) run(b *bench) {
	data, k := b.data(p.workload), strconv.Itoa(p.k)
	ours := b.concord("kmeans", data, "-k", k, "--json", "-o", filepath.Join(b.scratch, "labels.csv"))
	var summary, peer struct {
		Seconds, SSE float64
		Steps        int
	}
	ours.decode(b, &summary)
	if b.alone {
		b.report(ours.cost, "", cost{}, "squared error %.6g in %d steps", summary.SSE, summary.Steps)
		return
	}
	theirs := b.execute(b.python, filepath.Join("bench", "peers", "kmeans.py"), data, k)
	theirs.decode(b, &peer)
	b.report(ours.cost, "scikit-learn", cost{peer.Seconds, theirs.peakMiB}, "squared error %.6g and %.6g", summary.SSE, peer.SSE)
	b.expect(summary.SSE <= 1.005*peer.SSE, "our squared error is over 0.5%% above the peer's")
	b.expect(peer.Seconds < 1 || peer.Seconds >= 2*ours.seconds, "the lead is under 2×")
}
