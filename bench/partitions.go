package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// inspect, kmeans, stability and combine, on every shape that makes sense for them.
// Both sides go from file to file, with labels as .npy; the peer's start-up is not counted.
func init() {
	const fine, few = "blobs20k-20000-100-500", "-5000-30-100" // WORKLOAD-ITEMS-RUNS-K: runs of K-means
	for _, c := range []rivalry{
		inspectOf("tall-60").tiny(), inspectOf("rings10m"), inspectOf("copies-2000000"), inspectOf("fashion70k"), inspectOf("wide-2000"),
		inspectOf("counts-30000", "--normalize", "counts"),

		partitionOf("tall-60", 3).tiny(), partitionOf("blobs1m", 10), partitionOf("rings10m", 10), partitionOf("heavy-1000000", 12),
		partitionOf("copies-2000000", 20), partitionOf("fashion70k", 10), partitionOf("wide-2000", 6), partitionOf("counts-30000", 10),
		partitionOf("blobs100k", 300),

		studyOf("tall-60", "2:6", 100).tiny(), studyOf("heavy-3000", "10:14", 20), studyOf("wide-600", "2:8", 50),
		studyOf("copies-2000000", "2:8", 20), studyOf("many-3000", "199:200", 10),

		consensusOf("tall-60-60-10-5", "auto", 3).tiny(), consensusOf("noisy1m", "auto", 10), consensusOf(fine, "average", 10),
		consensusOf(fine, "spectral", 100), consensusOf(fine, "cspa", 10), consensusOf(fine, "cspa", 500),
		consensusOf("fashion20k"+few, "cspa", 10), consensusOf("rings20k"+few, "cspa", 2),
		consensusOf(fine, "lwea", 10), consensusOf(fine, "hgpa", 10), consensusOf(fine, "mcla", 10),
	} {
		register(c.command+"/"+c.workload+c.suffix, c.run)
	}
}

// rivalry is a command beside a task of peers/partitions.py, which also compares their results.
type rivalry struct {
	command, workload, suffix string
	options                   []string
	peer                      string // empty if there is none
	task                      []string
	limit                     float64 // in seconds; 0 for none
}

func inspectOf(workload string, options ...string) rivalry {
	return rivalry{command: "inspect", workload: workload, options: options, peer: "pandas and scikit-learn", task: []string{"inspect"}}
}

func partitionOf(workload string, clusters int) rivalry {
	k := strconv.Itoa(clusters)
	return rivalry{command: "kmeans", workload: workload, suffix: "/" + k, options: []string{"-k", k}, peer: "scikit-learn", task: []string{"kmeans", k}}
}

func studyOf(workload, ks string, draws int) rivalry {
	runs := strconv.Itoa(draws)
	return rivalry{
		command: "stability", workload: workload, options: []string{"-k", ks, "--runs", runs, "--nulls", "0"},
		peer: "scikit-learn and fastcluster", task: []string{"stability", runs},
	}
}

func consensusOf(workload, method string, clusters int) rivalry {
	k := strconv.Itoa(clusters)
	peers := map[string]string{"auto": "K-means on the labels", "average": "SciPy and fastcluster", "spectral": "scikit-learn", "cspa": "SciPy and METIS"}
	return rivalry{
		command: "combine", workload: workload, suffix: "/" + method + "/" + k, options: []string{"-k", k, "--method", method, "--balance", "0.03"},
		peer: peers[method], task: []string{method, k},
	}
}

func (r rivalry) tiny() rivalry {
	r.peer, r.limit = "", 0.05
	return r
}

func (r rivalry) run(b *bench) {
	data, labels := r.input(b), filepath.Join(b.scratch, "labels.npy")
	args := append([]string{r.command, data, "--json"}, r.options...)
	if r.command != "inspect" {
		args = append(args, "-o", labels)
	}
	ours := b.concord(args...)
	b.expect(r.limit == 0 || ours.seconds <= r.limit, "%.0f ms is over %.0f", 1000*ours.seconds, 1000*r.limit)
	if b.alone || r.peer == "" {
		b.report(ours.cost, "", cost{}, "")
		return
	}
	var peer struct {
		Seconds, Peak float64
		Same          bool
		Note          string
	}
	b.execute(b.python, append([]string{peerScript("partitions.py"), ours.stdout, labels, data}, r.task...)...).decode(b, &peer)
	b.report(ours.cost, r.peer, cost{peer.Seconds, peer.Peak}, "%s", peer.Note)
	b.expect(peer.Same, "our result is not as good: %s", peer.Note)
	b.expect(peer.Seconds < 1 || peer.Seconds >= 2*ours.seconds, "the lead is under 2×")
}

// input returns the path of the data. That of combine is made once, from another workload.
func (r rivalry) input(b *bench) string {
	if r.command != "combine" {
		return b.data(r.workload)
	}
	name, recipe := r.workload+".npy", func() []string { return []string{"noisy", b.workload("blobs1m.labels"), "30"} }
	if words := strings.Split(r.workload, "-"); len(words) > 3 {
		from := strings.Join(words[:len(words)-3], "-")
		name, recipe = r.workload+".csv", func() []string { return append([]string{"runs", b.data(from)}, words[len(words)-3:]...) }
	}
	path, partial := filepath.Join(b.work, name), filepath.Join(b.work, "partial-"+name)
	if _, err := os.Stat(path); err != nil {
		b.execute(b.python, append(append([]string{peerScript("clusterings.py")}, recipe()...), partial)...)
		b.check(os.Rename(partial, path))
	}
	return path
}
