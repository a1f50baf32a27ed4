package plan

import (
	"context"
	"fmt"

	"github.com/concord/concord/internal/core/memory"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// Step is a function that tasks run, from arguments to a note. Notes go into the
// raft log, so they stay small; bulk goes into blobs.
type Step[Arguments, Note any] struct{ name string }

// steps has every step by its name, which is all that a worker is told of it.
var steps = map[string]func(context.Context, *Task) error{}

// NewStep declares a step, as the value of a package's variable.
func NewStep[Arguments, Note any](name string, run func(context.Context, *Task, Arguments) (Note, error)) Step[Arguments, Note] {
	if steps[name] != nil {
		panic("two steps are named " + name)
	}
	steps[name] = func(ctx context.Context, t *Task) error {
		var arguments Arguments
		if err := Decode(t.GetArguments(), &arguments); err != nil {
			return fmt.Errorf("arguments of step %s: %w", name, err)
		}
		note, err := run(ctx, t, arguments)
		if err != nil {
			return err
		}
		t.output.Note, err = Encode(note)
		return err
	}
	return Step[Arguments, Note]{name}
}

// Call is one task of a round, which will leave a Note.
type Call[Note any] struct {
	Needs
	step      string
	arguments any
	serial    bool
}

// Call plans a task of this step.
func (s Step[Arguments, Note]) Call(arguments Arguments, needs Needs) Call[Note] {
	return Call[Note]{Needs: needs, step: s.name, arguments: arguments}
}

// OnCoordinator returns the call as one that the coordinator runs itself: that is for the consensus of what many tasks have made.
func (c Call[Note]) OnCoordinator() Call[Note] {
	c.serial = true
	return c
}

// Beside lets a call without a note share a round with calls whose note is a struct. Its own stays zero.
func Beside[Note any](c Call[None]) Call[Note] { return Call[Note](c) }

// Execute runs one task.
func Execute(ctx context.Context, blobs Blobs, spec *nodev1.Task) (*nodev1.TaskOutput, error) {
	run, ok := steps[spec.GetStep()]
	if !ok {
		return nil, fmt.Errorf("unknown step %q", spec.GetStep())
	}
	t := &Task{Task: spec, Blobs: blobs, output: &nodev1.TaskOutput{Blobs: map[string]*nodev1.Blobs{}}}
	if err := guard(ctx, fmt.Sprintf("step %q", spec.GetStep()), func(ctx context.Context) error { return run(ctx, t) }); err != nil {
		return nil, err
	}
	return t.output, nil
}

// guard turns a panic into an error, and a lack of memory into a *memory.Shortage.
func guard(ctx context.Context, what string, run func(context.Context) error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%s panicked: %v", what, p)
		}
	}()
	return memory.Guard(ctx, run)
}
