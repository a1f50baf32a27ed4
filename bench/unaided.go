package main

import (
	"os"
	"path/filepath"
	"strings"
)

func init() {
	register("unaided/fashion70k", unaided{workload: "fashion70k", lead: 3}.run)
	register("unaided/zipf-200000", unaided{workload: "zipf-200000", lead: 8, groups: 190}.run)
	register("unaided/rare-2000000", unaided{workload: "rare-2000000", groups: 13}.run)
	register("unaided/junk-30000", unaided{workload: "junk-30000", groups: 41}.run)
}

// unaided is the main job with no option at all, beside Scanpy's Leiden pipeline if a lead is asked for.
type unaided struct {
	workload string
	groups   int     // the fewest that must be found
	lead     float64 // the least that we accept
}

func (u unaided) run(b *bench) {
	data, truth := b.data(u.workload), b.workload(u.workload+".labels")
	ours := b.concord("cluster", data)
	nmi, found := b.score(ours.stdout, truth).NMI, b.groupsFound(ours.stdout, truth)
	b.expect(found >= u.groups, "%d groups are under %d", found, u.groups)
	if b.alone || u.lead == 0 {
		b.report(ours.cost, "", cost{}, "NMI %.4f, %d groups found", nmi, found)
		return
	}
	var peer struct{ Seconds float64 }
	labels := filepath.Join(b.scratch, "peer.txt")
	theirs := b.execute(b.python, peerScript("leiden_scanpy.py"), data, labels)
	theirs.decode(b, &peer)
	peerNMI := b.score(labels, truth).NMI
	b.report(ours.cost, "Scanpy", cost{peer.Seconds, theirs.peakMiB}, "NMI %.4f and %.4f, %d and %d groups found", nmi, peerNMI, found, b.groupsFound(labels, truth))
	b.expect(nmi >= peerNMI, "our NMI is below the peer's")
	b.expect(peer.Seconds >= u.lead*ours.seconds, "the lead is under %g×", u.lead)
}

// groupsFound counts the true groups that some cluster matches with an F1 of 0.9. The items without a cluster count as one.
func (b *bench) groupsFound(labels, truth string) (found int) {
	clusters, groups := b.labelsIn(labels), b.labelsIn(truth)
	clusterSizes, groupSizes, shared := map[string]int{}, map[string]int{}, map[[2]string]int{}
	for i, group := range groups {
		clusterSizes[clusters[i]]++
		groupSizes[group]++
		shared[[2]string{clusters[i], group}]++
	}
	for pair, count := range shared {
		if 2*float64(count) >= 0.9*float64(clusterSizes[pair[0]]+groupSizes[pair[1]]) {
			found++
		}
	}
	return found
}

// labelsIn reads a label a line, or the clusters that Concord printed.
func (b *bench) labelsIn(path string) []string {
	text, err := os.ReadFile(path)
	b.check(err)
	lines := strings.Fields(string(text))
	if !strings.HasPrefix(lines[0], "id,") {
		return lines
	}
	for i, line := range lines {
		lines[i] = strings.Split(line, ",")[1]
	}
	return lines[1:]
}
