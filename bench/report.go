package main

import (
	"os"
	"path/filepath"
)

func init() {
	register("report/blobs20k", func(b *bench) {
		added := b.reportCost("blobs20k")
		b.expect(added <= 1, "--out adds %.2f s, which is over 1", added)
	})
	register("report/blobs1m", func(b *bench) { b.reportCost("blobs1m") })
}

// reportCost returns the seconds that --out adds to the main job, and checks the size of its page.
func (b *bench) reportCost(workload string) float64 {
	data, dir := b.data(workload), filepath.Join(b.work, "report")
	defer os.RemoveAll(dir)
	plain, ours := b.concord("cluster", data), b.concord("cluster", data, "--out", dir)
	page, err := os.Stat(filepath.Join(dir, "report.html"))
	b.check(err)
	added := ours.seconds - plain.seconds
	b.report(ours.cost, "", cost{}, "--out adds %.2f s; the page has %.1f MB", added, float64(page.Size())/1e6)
	b.expect(page.Size() < 5e6, "the page has %d bytes, which is over 5 MB", page.Size())
	return added
}
