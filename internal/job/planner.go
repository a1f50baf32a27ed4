package job

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// errPending unwinds a plan that has reached a round which is not finished.
var errPending = errors.New("round pending")

// planner lets a plan be written as straight-line code: each round either
// returns its recorded outputs or stops the plan with errPending.
type planner struct {
	work     *nodev1.Work
	finished [][]*nodev1.TaskOutput
	pending  *Round
}

// inputs names the blobs that a task reads.
type inputs map[string][]*nodev1.Blob

// taskPlan describes one task of a round.
type taskPlan struct {
	step      string
	datasets  map[string]*nodev1.StoredDataset
	inputs    inputs
	arguments any   // travels as JSON
	memory    int64 // see Task.memory
	extra     int64 // see Task.extra_memory
	serial    bool
}

// results is what a round left: each task's note, and all tasks' blobs, in task order.
type results[Note any] struct {
	notes []Note
	blobs inputs
}

// runRound returns the results of the given tasks once they have all run.
func runRound[Note any](p *planner, stage string, plans ...taskPlan) (results[Note], error) {
	r := results[Note]{notes: make([]Note, len(plans)), blobs: inputs{}}
	if len(plans) == 0 {
		return r, nil
	}
	if len(p.finished) == 0 {
		return r, p.await(stage, plans)
	}
	outputs := p.finished[0]
	p.finished = p.finished[1:]
	if len(outputs) != len(plans) {
		return r, fmt.Errorf("stage %s has %d tasks but %d outputs", stage, len(plans), len(outputs))
	}
	for i, output := range outputs {
		if note := output.GetNote(); len(note) > 0 {
			if err := json.Unmarshal(note, &r.notes[i]); err != nil {
				return r, fmt.Errorf("note of stage %s: %w", stage, err)
			}
		}
		for name, list := range output.GetBlobs() {
			r.blobs[name] = append(r.blobs[name], list.GetBlobs()...)
		}
	}
	return r, nil
}

// runSerial is runRound for a single task that the whole job waits on.
func runSerial[Note any](p *planner, stage string, plan taskPlan) (Note, inputs, error) {
	plan.serial = true
	r, err := runRound[Note](p, stage, plan)
	return r.notes[0], r.blobs, err
}

func (p *planner) await(stage string, plans []taskPlan) error {
	p.pending = &Round{Stage: stage}
	for _, plan := range plans {
		arguments, err := json.Marshal(plan.arguments)
		if err != nil {
			return fmt.Errorf("arguments of step %s: %w", plan.step, err)
		}
		named := make(map[string]*nodev1.Blobs, len(plan.inputs))
		for name, blobs := range plan.inputs {
			named[name] = &nodev1.Blobs{Blobs: blobs}
		}
		p.pending.Tasks = append(p.pending.Tasks, &nodev1.Task{
			Work:        &nodev1.Work{Spec: p.work.GetSpec(), Datasets: plan.datasets},
			Step:        plan.step,
			Inputs:      named,
			Arguments:   arguments,
			Memory:      plan.memory,
			ExtraMemory: plan.extra + p.columnMemory(plan),
			Serial:      plan.serial,
		})
	}
	return errPending
}

// outcome keeps, in the order given, those of the named outputs that blobs has.
func outcome(summary *concordv1.Summary, blobs inputs, names ...string) *nodev1.Outcome {
	o := &nodev1.Outcome{Summary: summary}
	for _, name := range names {
		if chunks, ok := blobs[name]; ok {
			o.Outputs = append(o.Outputs, &nodev1.Output{Name: name, Chunks: chunks})
		}
	}
	return o
}

// add appends more blobs to those of the same name.
func (in inputs) add(more inputs) {
	for name, blobs := range more {
		in[name] = append(slices.Clip(in[name]), blobs...)
	}
}

// only returns those of the named blobs that there are.
func (in inputs) only(names ...string) inputs {
	some := inputs{}
	for _, name := range names {
		if blobs, ok := in[name]; ok {
			some[name] = blobs
		}
	}
	return some
}
