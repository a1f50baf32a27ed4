package main

import (
	"path/filepath"
	"strconv"
	"strings"
)

func init() {
	register("python/tiny", func(b *bench) {
		seconds := b.besideCommand(21, "cluster", filepath.Join("examples", "plants.csv"), "k=3")
		b.expect(seconds <= 0.01, "%.1f ms is over 10", 1000*seconds)
	})
	for _, call := range [][3]string{
		{"cluster", "blobs20k", "k=10"}, {"cluster", "blobs1m", "k=10"}, {"kmeans", "blobs1m", "k=10"},
		{"kmeans", "fashion70k", "k=10"}, {"linkage", "blobs20k", "method=ward"},
	} {
		register("python/"+call[0]+"/"+call[1], func(b *bench) {
			b.besideCommand(max(1, b.times), call[0], b.workload(call[1]+".npy"), call[2])
		})
	}
}

// besideCommand times a function of the Python client, with the command of the same name as its peer.
func (b *bench) besideCommand(times int, function, data, option string) (seconds float64) {
	var ours struct{ Seconds, Start float64 }
	b.execute(b.python, filepath.Join("bench", "python_client.py"), b.binary, strconv.Itoa(times), function, data, option).decode(b, &ours)
	name, value, _ := strings.Cut(option, "=")
	command := b.concord(function, data, "--"+name, value)
	b.report(cost{seconds: ours.Seconds}, "the command", command.cost, "the first call starts the server in %.0f ms", 1000*ours.Start)
	b.expect(ours.Seconds <= 1.5*command.seconds+0.5, "Python takes much longer than the command")
	return ours.Seconds
}
