//go:build unix

package integration

import (
	"flag"
	"os/exec"
	"slices"
	"testing"
	"time"
)

var benchRuns = flag.String("runs", "3200", "the runs of the benchmarks' job")

// BenchmarkClusterCost times one job, as a whole command, embedded with two threads
// and on a cluster, in turn, and reports how much longer the cluster takes.
func BenchmarkClusterCost(b *testing.B) {
	args := []string{"cluster", writeTable(b, 4000, 64), "-k", "3", "--method", "average", "--pca", "off", "--runs", *benchRuns}
	for _, c := range []struct {
		name string
		layout
	}{
		{"two workers", layout{coordinators: 1, workers: 2}},
		{"three coordinators", layout{coordinators: 3}},
		{"three coordinators and two workers", layout{coordinators: 3, workers: 2}},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.Setenv("GOMAXPROCS", "2")
			servers := startCluster(b, c.layout).servers()
			seconds := func(command *exec.Cmd) float64 {
				start := time.Now()
				_, err := output(command)
				check(b, err)
				return time.Since(start).Seconds()
			}
			var alone, together float64
			for b.Loop() {
				alone += seconds(concord(b, args...))
				together += seconds(concord(b, append(slices.Clone(args), "--server", servers)...))
			}
			b.ReportMetric(alone/float64(b.N), "embedded-s")
			b.ReportMetric(together/float64(b.N), "cluster-s")
			b.ReportMetric(100*(together/alone-1), "%longer")
		})
	}
}
