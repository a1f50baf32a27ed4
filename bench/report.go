package main

import "path/filepath"

func init() {
	register("report/small", func(b *bench) {
		job := []string{"cluster", filepath.Join("examples", "plants.csv"), "-k", "3"}
		without, with := b.concord(job...), b.concord(append(job, "--out", filepath.Join(b.scratch, "result"))...)
		b.report(with.cost, "without --out", without.cost, "60 items")
		b.expect(with.seconds-without.seconds <= 0.05, "--out adds over 50 ms")
	})
}
