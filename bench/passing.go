package main

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

func init() {
	for _, workload := range []string{"blobs1m", "rings10m", "fashion70k"} {
		register("scale/passing/"+workload, func(b *bench) { benchPassing(b, "cluster", b.data(workload)) })
	}
	register("scale/passing/kmeans", func(b *bench) { benchPassing(b, "kmeans", b.data("blobs1m"), "-k", "200") })
}

// benchPassing sets the processor time of a coordinator's whole process beside a worker's.
// Besides the serial tasks it has the upload, the store, the blobs that it passes on and the result.
func benchPassing(b *bench, job ...string) {
	b.check(os.Setenv("CONCORD_TOKEN", rand.Text()))
	defer os.Unsetenv("CONCORD_TOKEN")
	address, data := b.freeAddresses(1)[0], filepath.Join(b.scratch, rand.Text())
	defer os.RemoveAll(data)
	start := func(args ...string) (stop func() cost) {
		command := exec.CommandContext(b.ctx, b.binary, append(args, "--certs=")...)
		b.check(command.Start())
		return sync.OnceValue(func() cost {
			_, _ = command.Process.Kill(), command.Wait()
			state := command.ProcessState
			return cost{(state.UserTime() + state.SystemTime()).Seconds(), peakMiB(state)}
		})
	}
	serve := []string{"serve", "--listen", address, "--data", data, "--no-worker"}
	if b.store != "" {
		serve = append(serve, "--store", b.store+"/"+filepath.Base(data))
	}
	stopCoordinator := start(serve...)
	defer stopCoordinator()
	stopWorker := start("worker", "--server", address)
	defer stopWorker()
	ours := b.concord(append(job, "--server", address)...)
	coordinator, worker, runs := stopCoordinator(), stopWorker(), float64(max(1, b.times))
	b.report(cost{ours.seconds, coordinator.peakMiB}, "", cost{}, "the coordinator takes %.2f s of processor time a job and the worker %.2f s: %.1f%%",
		coordinator.seconds/runs, worker.seconds/runs, 100*coordinator.seconds/(coordinator.seconds+worker.seconds))
}
