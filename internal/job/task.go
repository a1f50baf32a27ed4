package job

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"fmt"

	"github.com/concord/concord/internal/core/memory"

	"google.golang.org/protobuf/proto"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// task is a running task: what it may read, and what it has written so far.
type task struct {
	*nodev1.Task
	blobs  Blobs
	output *nodev1.TaskOutput
}

// none is the arguments or the note of a step that has none.
type none struct{}

// stepOf makes a step of a function from arguments to a note. Notes go into the
// raft log, so they stay small; as JSON, they hold no NaN or infinity.
func stepOf[Arguments, Note any](run func(context.Context, *task, Arguments) (Note, error)) step {
	return func(ctx context.Context, t *task) error {
		var arguments Arguments
		if err := json.Unmarshal(t.GetArguments(), &arguments); err != nil {
			return fmt.Errorf("arguments of step %s: %w", t.GetStep(), err)
		}
		note, err := run(ctx, t, arguments)
		if err != nil {
			return err
		}
		t.output.Note, err = json.Marshal(note)
		return err
	}
}

func (t *task) spec() *concordv1.JobSpec { return t.GetWork().GetSpec() }

// input returns the blobs that the plan gave the task under a name.
func (t *task) input(name string) []*nodev1.Blob { return t.GetInputs()[name].GetBlobs() }

// read decodes one blob into message.
func (t *task) read(ctx context.Context, blob *nodev1.Blob, message proto.Message) error {
	data, err := t.blobs.Get(ctx, blob)
	if err != nil {
		return err
	}
	if err := memory.Expect(int64(len(data))); err != nil {
		return err
	}
	return proto.Unmarshal(data, message)
}

// write appends message, as one blob, to the task's output of the given name.
func (t *task) write(ctx context.Context, name string, message proto.Message) error {
	data, err := encode(message)
	if err != nil {
		return err
	}
	return t.writeBytes(ctx, name, data)
}

// encode gives equal messages equal bytes.
func encode(message proto.Message) ([]byte, error) {
	if err := memory.Expect(int64(proto.Size(message))); err != nil {
		return nil, err
	}
	return proto.MarshalOptions{Deterministic: true, UseCachedSize: true}.Marshal(message)
}

// writeValue is write for a Go value that only this job's later tasks read. They are of the same build.
func (t *task) writeValue(ctx context.Context, name string, value any) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(value); err != nil {
		return err
	}
	return t.writeBytes(ctx, name, encoded.Bytes())
}

// readValue decodes what writeValue wrote.
func (t *task) readValue(ctx context.Context, blob *nodev1.Blob, value any) error {
	encoded, err := t.blobs.Get(ctx, blob)
	if err != nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(encoded)).Decode(value)
}

// writeBytes is write for bytes that are already encoded.
func (t *task) writeBytes(ctx context.Context, name string, data []byte) error {
	blob, err := t.blobs.Put(ctx, data)
	if err != nil {
		return err
	}
	if t.output.Blobs[name] == nil {
		t.output.Blobs[name] = &nodev1.Blobs{}
	}
	t.output.Blobs[name].Blobs = append(t.output.Blobs[name].Blobs, blob)
	return nil
}
