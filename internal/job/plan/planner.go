// Package plan lets a job be written as straight-line code that asks for one round of tasks after
// another, and gives a running task its blobs. It knows no kind of job.
package plan

import (
	"errors"
	"fmt"
	"slices"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// errPending unwinds a plan that has reached a round which is not finished.
var errPending = errors.New("round pending")

// Planner lets a plan be written as straight-line code: each round either
// returns its recorded outputs or stops the plan with errPending.
type Planner struct {
	Work     *nodev1.Work
	finished [][]*nodev1.TaskOutput
	pending  *Round
}

// Inputs names the blobs that a task reads.
type Inputs map[string][]*nodev1.Blob

// Needs is what a task reads, and the memory that it takes.
type Needs struct {
	Datasets    map[string]*nodev1.StoredDataset
	Inputs      Inputs
	Memory      int64 // see Task.memory in task.proto
	Extra       int64 // see Task.extra_memory
	Interactive bool  // see Task.interactive
}

// MainData is the Datasets of a task that reads only the main one.
func (p *Planner) MainData() map[string]*nodev1.StoredDataset {
	return map[string]*nodev1.StoredDataset{Main: p.Work.GetDatasets()[Main]}
}

// results is what a round left: each task's note, and all tasks' blobs, in task order.
type results[Note any] struct {
	Notes []Note
	Blobs Inputs
}

// Run returns the results of the given tasks once they have all run.
func Run[Note any](p *Planner, stage string, calls ...Call[Note]) (results[Note], error) {
	r := results[Note]{Notes: make([]Note, len(calls)), Blobs: Inputs{}}
	if len(calls) == 0 {
		return r, nil
	}
	if len(p.finished) == 0 {
		return r, await(p, stage, calls)
	}
	outputs := p.finished[0]
	p.finished = p.finished[1:]
	if len(outputs) != len(calls) {
		return r, fmt.Errorf("stage %s has %d tasks but %d outputs", stage, len(calls), len(outputs))
	}
	for i, output := range outputs {
		if err := Decode(output.GetNote(), &r.Notes[i]); err != nil {
			return r, fmt.Errorf("note of stage %s: %w", stage, err)
		}
		for name, list := range output.GetBlobs() {
			r.Blobs[name] = append(r.Blobs[name], list.GetBlobs()...)
		}
	}
	return r, nil
}

// RunOne is Run for a round of one task.
func RunOne[Note any](p *Planner, stage string, call Call[Note]) (Note, Inputs, error) {
	r, err := Run(p, stage, call)
	return r.Notes[0], r.Blobs, err
}

// RunSerial is RunOne on the coordinator.
func RunSerial[Note any](p *Planner, stage string, call Call[Note]) (Note, Inputs, error) {
	return RunOne(p, stage, call.OnCoordinator())
}

func await[Note any](p *Planner, stage string, calls []Call[Note]) error {
	p.pending = &Round{Stage: stage}
	for _, call := range calls {
		arguments, err := Encode(call.arguments)
		if err != nil {
			return fmt.Errorf("arguments of step %s: %w", call.step, err)
		}
		named := make(map[string]*nodev1.Blobs, len(call.Inputs))
		for name, blobs := range call.Inputs {
			named[name] = &nodev1.Blobs{Blobs: blobs}
		}
		p.pending.Tasks = append(p.pending.Tasks, &nodev1.Task{
			Work:        &nodev1.Work{Spec: p.Work.GetSpec(), Datasets: call.Datasets},
			Step:        call.step,
			Inputs:      named,
			Arguments:   arguments,
			Memory:      call.Memory,
			ExtraMemory: call.Extra + p.columnMemory(call.Needs),
			Serial:      call.serial,
			Interactive: call.Interactive,
		})
	}
	return errPending
}

// Outcome keeps, in the order given, those of the named outputs that blobs has.
func Outcome(summary *concordv1.Summary, blobs Inputs, names ...string) *nodev1.Outcome {
	o := &nodev1.Outcome{Summary: summary}
	for _, name := range names {
		if chunks, ok := blobs[name]; ok {
			o.Outputs = append(o.Outputs, &nodev1.Output{Name: name, Chunks: chunks})
		}
	}
	return o
}

// Add appends more blobs to those of the same name.
func (in Inputs) Add(more Inputs) {
	for name, blobs := range more {
		in[name] = append(slices.Clip(in[name]), blobs...)
	}
}

// Only returns those of the named blobs that there are.
func (in Inputs) Only(names ...string) Inputs {
	some := Inputs{}
	for _, name := range names {
		if blobs, ok := in[name]; ok {
			some[name] = blobs
		}
	}
	return some
}
