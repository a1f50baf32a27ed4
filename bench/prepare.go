package main

import "path/filepath"

func init() {
	for _, workload := range []string{"genes1k", "fashion70k", "rings10m"} {
		register("inspect/"+workload, func(b *bench) {
			b.report(b.concord("inspect", b.workload(workload+".npy")).cost, "", cost{}, "reading and fitting the preparation")
		})
	}
	register("report/small", func(b *bench) {
		job := []string{"cluster", filepath.Join("examples", "plants.csv"), "-k", "3"}
		without, with := b.concord(job...), b.concord(append(job, "--out", filepath.Join(b.scratch, "result"))...)
		b.report(with.cost, "without --out", without.cost, "60 items")
		b.expect(with.seconds-without.seconds <= 0.05, "--out adds over 50 ms")
	})
}
