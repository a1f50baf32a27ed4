// Package jobtest is a job that computes nothing but hashes, for testing and
// timing all that carries jobs. Its result depends on every blob that it passes.
package jobtest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/job/plan"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// The steps, one for each round. The first and the last are serial.
const (
	Prepare = "prepare"
	Run     = "runs"
	Combine = "combine"
)

// Options describes a job.
type Options struct {
	Dataset string
	Runs    int           // tasks in the second round
	Sleep   time.Duration // how long each of them takes, in whole milliseconds
	Memory  int           // what each of them claims, in MiB
	Seed    uint64
}

// Spec returns the job as a spec, in which it borrows the fields of a cluster job.
func (o Options) Spec() *concordv1.JobSpec {
	options := &concordv1.ClusterOptions{Runs: int32(o.Runs), Iters: int32(o.Sleep.Milliseconds()), Sample: int32(o.Memory)}
	return &concordv1.JobSpec{Dataset: o.Dataset, Seed: o.Seed, Kind: &concordv1.JobSpec_Cluster{Cluster: options}}
}

// Check stands in for job.Check.
func Check(work *nodev1.Work) error {
	if work.GetDatasets()[plan.Main] == nil || work.GetSpec().GetCluster().GetRuns() < 1 {
		return fault.Invalidf("the job needs data and at least one run")
	}
	return nil
}

// Advance stands in for job.Advance. The outputs are "digest" and "model", the same single chunk of data.
func Advance(work *nodev1.Work, finished [][]*nodev1.TaskOutput) (*plan.Round, *nodev1.Outcome, error) {
	options, bare, previous := work.GetSpec().GetCluster(), &nodev1.Work{Spec: work.GetSpec()}, &nodev1.Blobs{}
	if len(finished) > 0 {
		for _, output := range finished[len(finished)-1] {
			previous.Blobs = append(previous.Blobs, output.GetBlobs()["out"].GetBlobs()...)
		}
	}
	inputs := map[string]*nodev1.Blobs{"in": previous}
	switch len(finished) {
	case 0:
		previous.Blobs = append(previous.Blobs, work.GetModel()...)
		for _, chunk := range work.GetDatasets()[plan.Main].GetChunks() {
			previous.Blobs = append(previous.Blobs, chunk.GetBlob())
		}
		return &plan.Round{Stage: Prepare, Tasks: []*nodev1.Task{{Work: bare, Step: Prepare, Inputs: inputs, Serial: true}}}, nil, nil
	case 1:
		round := &plan.Round{Stage: Run}
		for i := range options.GetRuns() {
			task := &nodev1.Task{Work: bare, Step: Run, Inputs: inputs, Arguments: fmt.Append(nil, i), Memory: int64(options.GetSample()) << 20}
			round.Tasks = append(round.Tasks, task)
		}
		return round, nil, nil
	case 2:
		return &plan.Round{Stage: Combine, Tasks: []*nodev1.Task{{Work: bare, Step: Combine, Inputs: inputs, Serial: true}}}, nil, nil
	default:
		summary := &concordv1.Summary{Kind: &concordv1.Summary_Cluster{Cluster: &concordv1.ClusterSummary{Runs: options.GetRuns()}}}
		outputs := []*nodev1.Output{{Name: "digest", Chunks: previous.GetBlobs()}, {Name: "model", Chunks: previous.GetBlobs()}}
		return nil, &nodev1.Outcome{Summary: summary, Outputs: outputs}, nil
	}
}

// Execute stands in for job.Execute.
func Execute(ctx context.Context, blobs plan.Blobs, task *nodev1.Task) (*nodev1.TaskOutput, error) {
	spec := task.GetWork().GetSpec()
	content := fmt.Append(nil, spec.GetSeed(), task.GetStep(), task.GetArguments())
	for _, blob := range task.GetInputs()["in"].GetBlobs() {
		data, err := blobs.Get(ctx, blob)
		if err != nil {
			return nil, err
		}
		content = append(content, data...)
	}
	if sleep := spec.GetCluster().GetIters(); sleep > 0 && task.GetStep() == Run {
		select {
		case <-time.After(time.Duration(sleep) * time.Millisecond):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	digest := sha256.Sum256(content)
	data, err := proto.Marshal(&concordv1.ResultChunk{Content: &concordv1.ResultChunk_Data{Data: digest[:]}})
	if err != nil {
		return nil, err
	}
	blob, err := blobs.Put(ctx, data)
	return &nodev1.TaskOutput{Blobs: map[string]*nodev1.Blobs{"out": {Blobs: []*nodev1.Blob{blob}}}}, err
}
