package main

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func init() {
	register("linkage/tiny", func(b *bench) {
		ours := b.concord("linkage", filepath.Join("examples", "plants.csv"), "--method", "ward")
		b.report(ours.cost, "", cost{}, "60 items")
		b.expect(ours.seconds <= 0.05, "%.0f ms is over 50", 1000*ours.seconds)
	})
	for _, method := range []string{"single", "complete", "average", "weighted", "ward", "centroid", "median"} {
		for _, workload := range []string{"blobs20k", "rings20k", "genes1k"} {
			register("linkage/"+workload+"/"+method, func(b *bench) { benchLinkage(b, workload, method) })
		}
	}
	for _, metric := range []string{"euclidean", "cityblock", "chebyshev", "canberra", "braycurtis", "cosine", "correlation", "hamming", "jaccard"} {
		for _, workload := range []string{"blobs20k", "genes1k"} {
			register("pdist/"+workload+"/"+metric, func(b *bench) { benchPdist(b, workload, metric) })
		}
	}
	register("pdist/blobs2k/minkowski", func(b *bench) { benchPdist(b, "blobs2k", "minkowski:3.2") })
}

// treePeer runs a peer from file to file. Its time leaves out its start-up.
func treePeer(b *bench, peer, option, data string) (c cost, last any) {
	out := filepath.Join(b.scratch, "peer.npy")
	run := b.execute(b.python, filepath.Join("bench", "peers", "trees.py"), peer, option, data, out)
	var result struct {
		Seconds float64
		Last    any
	}
	run.decode(b, &result)
	b.check(os.Remove(out))
	return cost{result.Seconds, run.peakMiB}, result.Last
}

func benchLinkage(b *bench, workload, method string) {
	data := b.workload(workload + ".npy")
	ours := b.concord("linkage", data, "--method", method, "--json", "-o", filepath.Join(b.scratch, "tree.csv"))
	var summary struct{ Height float64 }
	if ours.decode(b, &summary); b.alone {
		b.report(ours.cost, "", cost{}, "height %.9g", summary.Height)
		return
	}
	peers := []string{"scipy", "fastcluster"}
	if method != "complete" && method != "average" && method != "weighted" {
		peers = append(peers, "fastcluster_vector")
	}
	fastest, best := "", cost{seconds: math.Inf(1)}
	for _, peer := range peers {
		theirs, last := treePeer(b, peer, method, data)
		height := last.([]any)[2].(float64)
		b.expect(math.Abs(summary.Height/height-1) < 1e-9, "the last height is %v, and %v in %s", summary.Height, height, peer)
		if theirs.seconds < best.seconds {
			fastest, best = peer, theirs
		}
	}
	b.report(ours.cost, fastest, best, "height %.9g", summary.Height)
	b.expect(best.seconds < 1 || best.seconds >= 2*ours.seconds, "the lead is under 2×")
	if workload == "blobs20k" {
		b.expect(best.seconds >= 3*ours.seconds && ours.peakMiB <= best.peakMiB, "the lead is under 3×, or takes more memory")
	}
}

func benchPdist(b *bench, workload, option string) {
	data, out := b.workload(workload+".npy"), filepath.Join(b.scratch, "distances.npy")
	metric, p, _ := strings.Cut(option, ":")
	args := []string{"pdist", data, "--metric", metric, "-o", out}
	if p != "" {
		args = append(args, "-p", p)
	}
	// Each run writes a new file, as the peer does: replacing one makes the system flush it.
	runs := make([]process, max(1, b.times))
	for i := range runs {
		runs[i] = b.execute(b.binary, args...)
		b.check(os.Remove(out))
	}
	slices.SortFunc(runs, func(x, y process) int { return cmp.Compare(x.seconds, y.seconds) })
	ours := runs[len(runs)/2]
	if b.alone {
		b.report(ours.cost, "", cost{}, "to a .npy file")
		return
	}
	theirs, _ := treePeer(b, "pdist", option, data)
	b.report(ours.cost, "SciPy", theirs, "to a .npy file")
	b.expect(theirs.seconds < 1 || theirs.seconds >= 2*ours.seconds, "the lead is under 2×")
}
