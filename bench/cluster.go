package main

import (
	"math"
	"path/filepath"
	"strconv"
)

func init() {
	register("cluster/tiny", func(b *bench) {
		ours := b.concord("cluster", filepath.Join("examples", "plants.csv"), "-k", "3")
		b.report(ours.cost, "", cost{}, "60 items, default options")
		b.expect(ours.seconds <= 0.05, "%.0f ms is over 50", 1000*ours.seconds)
	})
	for _, work := range []sameWork{
		{workload: "blobs2k", k: 10, runs: 100, baseK: "45:90", lead: 8, peakMiB: 800},
		{workload: "blobs20k", k: 10, runs: 100, baseK: "128:256", lead: 20, peakMiB: 800},
		{workload: "rings20k", k: 3, runs: 100, baseK: "128:256", lead: 20, peakMiB: 800},
		{workload: "fashion20k", k: 10, runs: 10, baseK: "128:256", lead: 6, peakMiB: 2048},
		{workload: "wide-600", k: 6, runs: 10, baseK: "15:15", lead: 2, peakMiB: 1024},
		{workload: "tall-10000", k: 8, runs: 40, baseK: "200:200", lead: 2, peakMiB: 800},
		{workload: "heavy-10000", k: 12, runs: 40, baseK: "200:200", lead: 2, peakMiB: 800},
		{workload: "copies-10000", k: 5, runs: 40, baseK: "40:40", lead: 2, peakMiB: 800},
	} {
		register("cluster/"+work.workload, work.run)
	}
	for _, large := range []largeJob{
		{"blobs20k", 10, 1024, 0.99}, {"blobs100k", 10, 1024, 0.99}, {"blobs1m", 10, 1024, 0.99},
		{"rings1m", 3, 1024, 0.99}, {"rings10m", 3, 2048, 0.99},
		{"wide-600", 6, 1024, 0.9}, {"tall-3000000", 8, 1024, 0.9}, {"counts-30000", 10, 1024, 0.9},
		{"copies-2000000", 5, 1024, 0.9}, {"heavy-300000", 12, 1024, 0.9}, {"many-200000", 400, 1024, 0.9},
	} {
		register("defaults/"+large.workload, large.run)
	}
}

// sameWork is the main job with the options of consensus_python.py: full bootstrap
// samples, ten Lloyd steps and the exact average-linkage tree.
type sameWork struct {
	workload string
	k, runs  int
	baseK    string
	lead     float64 // the least that we accept
	peakMiB  float64
}

func (w sameWork) run(b *bench) {
	data, truth := b.workload(w.workload+".npy"), b.workload(w.workload+".labels")
	options := []string{data, "-k", strconv.Itoa(w.k), "--runs", strconv.Itoa(w.runs), "--base-k", w.baseK, "--iters", "10"}
	labels := filepath.Join(b.scratch, "labels.csv")
	ours := b.concord(append([]string{"cluster", "--method", "average", "--nulls", "0", "--pca", "off", "--scale", "none", "--json", "-o", labels}, options...)...)
	var summary struct {
		Runs        int
		Approximate bool
		MeanSqError float64 `json:"mean_sq_error"`
	}
	ours.decode(b, &summary)
	ari := b.score(labels, truth).ARI
	b.expect(summary.Runs == w.runs && !summary.Approximate, "%d runs, approximate %v", summary.Runs, summary.Approximate)
	b.expect(ours.peakMiB <= w.peakMiB, "%.0f MiB is over %.0f", ours.peakMiB, w.peakMiB)
	if b.alone {
		b.report(ours.cost, "", cost{}, "ARI %.4f, error %.4g", ari, summary.MeanSqError)
		return
	}

	// The peer reports its own time, without its start-up and file reading.
	var peer struct {
		Seconds     float64 `json:"total_s"`
		PeakMiB     float64 `json:"peak_mib"`
		MeanSqError float64 `json:"mean_sq_error"`
		ARI         float64
	}
	b.execute(b.python, append([]string{peerScript("consensus_python.py"), "--truth", truth}, options...)...).decode(b, &peer)
	b.report(ours.cost, "Python", cost{peer.Seconds, peer.PeakMiB}, "ARI %.4f and %.4f, error %.4g and %.4g", ari, peer.ARI, summary.MeanSqError, peer.MeanSqError)
	b.expect(math.Abs(summary.MeanSqError/peer.MeanSqError-1) <= 0.03, "the squared errors differ by over 3%%")
	b.expect(ari >= peer.ARI-0.01, "our ARI is over 0.01 below the peer's")
	b.expect(peer.Seconds >= w.lead*ours.seconds, "the lead is under %g×", w.lead)
}

// largeJob is the main job with default options.
type largeJob struct {
	workload string
	k        int
	peakMiB  float64
	ari      float64 // the least that we accept
}

func (l largeJob) run(b *bench) {
	ours := b.concord("cluster", b.data(l.workload), "-k", strconv.Itoa(l.k))
	scores := b.score(ours.stdout, b.workload(l.workload+".labels"))
	b.report(ours.cost, "", cost{}, "ARI %.4f, NMI %.4f", scores.ARI, scores.NMI)
	b.expect(scores.ARI >= l.ari, "ARI %.4f is under %g", scores.ARI, l.ari)
	b.expect(ours.peakMiB <= l.peakMiB, "%.0f MiB is over %.0f", ours.peakMiB, l.peakMiB)
}
