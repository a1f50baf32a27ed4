package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
)

func init() {
	register("stability/all/hclust", monti{"all.csv", 6, 1000, "hclust", "hc", "pearson", 10}.run)
	register("stability/all/kmeans", monti{"all.csv", 6, 100, "kmeans", "km", "euclidean", 50}.run)
	register("stability/blobs2k", monti{"blobs2k.csv", 12, 100, "kmeans", "km", "euclidean", 100}.run)
	register("stability/blobs100k", func(b *bench) {
		ours := b.concord("stability", b.workload("blobs100k.npy"), "-k", "2:12")
		ari := b.score(ours.stdout, b.workload("blobs100k.labels")).ARI
		b.report(ours.cost, "", cost{}, "ARI %.4f, k 2:12, with the test", ari)
		b.expect(ari >= 0.99, "ARI %.4f is under 0.99", ari)
	})
	register("stability/gaussians", gaussians)
}

type stabilitySummary struct {
	K   int
	ByK []struct{ PAC float64 } `json:"by_k"`
}

// monti is consensus clustering for k from 2, without references and with every file and figure written.
type monti struct {
	workload               string
	highestK, runs         int
	base, peerBase, metric string
	lead                   float64 // the least that we accept
}

func (m monti) run(b *bench) {
	data, k, runs := b.workload(m.workload), strconv.Itoa(m.highestK), strconv.Itoa(m.runs)
	ours := b.concord("stability", data, "-k", "2:"+k, "--runs", runs, "--base", m.base, "--metric", m.metric,
		"--nulls", "0", "--json", "--out", filepath.Join(b.scratch, "stability"))
	var summary stabilitySummary
	ours.decode(b, &summary)
	if b.alone {
		b.report(ours.cost, "", cost{}, "k = %d", summary.K)
		return
	}
	var peer struct {
		Seconds float64   `json:"total_s"`
		PAC     []float64 `json:"pac_from_k2"`
	}
	theirs := b.execute("Rscript", peerScript("consensus_ccp.R"), data, k, runs, m.peerBase, m.metric)
	theirs.decode(b, &peer)
	gap := 0.0
	for i, pac := range peer.PAC {
		gap = max(gap, math.Abs(pac-summary.ByK[i].PAC))
	}
	notes := fmt.Sprint("k = ", summary.K)
	if m.base == "hclust" { // the peer's K-means starts at random, and its PAC measures that too
		notes = fmt.Sprintf("PAC differs by at most %.3f", gap)
		b.expect(gap <= 0.05, "PAC differs by over 0.05")
	}
	b.report(ours.cost, "ConsensusClusterPlus", cost{peer.Seconds, theirs.peakMiB}, "%s", notes)
	b.expect(peer.Seconds >= m.lead*ours.seconds, "the lead is under %g×", m.lead)
}

// gaussians counts how often one Gaussian, round or stretched, is given clusters.
func gaussians(b *bench) {
	const sets, items = 100, 100
	path, plain, seconds := filepath.Join(b.scratch, "gaussian.csv"), 0, 0.0
	for set := range sets {
		r, features := rand.New(rand.NewPCG(uint64(set), 0)), []int{2, 5, 20, 100, 1000}[set%5]
		var text []byte
		for range items {
			for j := range features {
				text = fmt.Appendf(text, "%.5f,", r.NormFloat64()*(1+float64(set%2)*9/float64(1+j*j)))
			}
			text[len(text)-1] = '\n'
		}
		b.check(os.WriteFile(path, text, 0o600))
		ours := b.execute(b.binary, "stability", path, "-k", "2:6", "--seed", strconv.Itoa(set), "--json")
		var summary stabilitySummary
		if ours.decode(b, &summary); summary.K == 1 {
			plain++
		}
		seconds += ours.seconds / sets
	}
	b.report(cost{seconds: seconds}, "", cost{}, "k = 1 for %d of %d sets of %d items in 2 to 1,000 dimensions", plain, sets, items)
	b.expect(plain >= 95, "k = 1 for only %d of %d", plain, sets)
}
