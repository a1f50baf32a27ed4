//go:build unix

// Command replay measures the processor time of each task of a job on one thread, and plays those
// times through the real scheduler with simulated workers. It simulates no network and no disk.
//
//	replay WORKERS SPEC FILE
//
// SPEC is a JobSpec in JSON. It prints the times as JSON, and each round on standard error.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/job"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// round is some tasks with the processor time of each.
type round struct {
	tasks []*nodev1.Task
	times []time.Duration
}

func main() {
	runtime.GOMAXPROCS(1)
	workers, spec, blobs := must(strconv.Atoi(os.Args[1])), new(concordv1.JobSpec), new(keptBlobs)
	check(protojson.Unmarshal([]byte(os.Args[2]), spec))
	work := &nodev1.Work{Spec: spec, Datasets: map[string]*nodev1.StoredDataset{plan.Main: upload(blobs, os.Args[3])}}
	check(job.Check(work))
	rounds := measure(work, blobs)
	var one, many time.Duration
	for _, r := range rounds {
		var sum time.Duration
		for _, spent := range r.times {
			sum += spent
		}
		span := simulate(r, workers)
		one, many = one+sum, many+span
		fmt.Fprintf(os.Stderr, "%-14s %4d tasks, %.3f s in all, the longest %.3f s, on the workers %.3f s\n",
			r.tasks[0].GetStep(), len(r.tasks), sum.Seconds(), slices.Max(r.times).Seconds(), span.Seconds())
	}
	check(json.NewEncoder(os.Stdout).Encode(map[string]float64{"One": one.Seconds(), "Many": many.Seconds()}))
}

// measure runs a job's tasks one after another.
func measure(work *nodev1.Work, blobs plan.Blobs) (rounds []round) {
	var finished [][]*nodev1.TaskOutput
	for {
		next, _, err := job.Advance(work, finished)
		if check(err); next == nil {
			return rounds
		}
		r, outputs := round{tasks: next.Tasks}, []*nodev1.TaskOutput(nil)
		for _, task := range next.Tasks {
			start := processorTime()
			outputs = append(outputs, must(job.Execute(context.Background(), blobs, task)))
			r.times = append(r.times, processorTime()-start)
		}
		rounds, finished = append(rounds, r), append(finished, outputs)
	}
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// upload stores a file as a server would.
func upload(blobs plan.Blobs, path string) *nodev1.StoredDataset {
	ctx := context.Background()
	reader := must(table.Open([]string{path}, table.Options{}))
	defer reader.Close()
	numbers, texts := reader.Schema().Widths()
	schema := must(blobs.Put(ctx, must(plan.Encode(wire.EncodeSchema(reader.Schema())))))
	stored := &nodev1.StoredDataset{Schema: schema, NumberColumns: int32(numbers), TextColumns: int32(texts)}
	for {
		chunk, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return stored
		}
		check(err)
		data, precision, err := wire.MarshalRows(wire.EncodeRows(chunk))
		check(err)
		blob := must(blobs.Put(ctx, slices.Clone(data)))
		stored.Chunks = append(stored.Chunks, &nodev1.StoredChunk{Blob: blob, Rows: int32(chunk.Rows), Precision: int32(precision)})
	}
}

// keptBlobs is a plan.Blobs in memory. A blob's name is its place.
type keptBlobs struct {
	mutex sync.Mutex
	all   [][]byte
}

func (k *keptBlobs) Put(_ context.Context, data []byte) (*nodev1.Blob, error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.all = append(k.all, data)
	return &nodev1.Blob{Name: strconv.Itoa(len(k.all) - 1), Size: int64(len(data))}, nil
}

func (k *keptBlobs) Get(_ context.Context, blob *nodev1.Blob) ([]byte, error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return k.all[must(strconv.Atoi(blob.GetName()))], nil
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
