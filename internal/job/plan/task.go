package plan

import (
	"context"

	"github.com/concord/concord/internal/core/memory"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Task is a running task: what it may read, and what it has written so far.
type Task struct {
	*nodev1.Task
	Blobs  Blobs
	output *nodev1.TaskOutput
}

// None is the arguments or the note of a step that has none.
type None struct{}

// Spec returns the options of the task's job.
func (t *Task) Spec() *concordv1.JobSpec { return t.GetWork().GetSpec() }

// Input returns the blobs that the plan gave the task under a name.
func (t *Task) Input(name string) []*nodev1.Blob { return t.GetInputs()[name].GetBlobs() }

// Read decodes one blob into what value points to.
func (t *Task) Read(ctx context.Context, blob *nodev1.Blob, value any) error {
	return read(ctx, t.Blobs.Get, blob, value)
}

// ReadOnce is Read for a blob that is not worth caching.
func (t *Task) ReadOnce(ctx context.Context, blob *nodev1.Blob, value any) error {
	return read(ctx, t.GetOnce, blob, value)
}

// GetOnce returns the bytes of a blob that is not worth caching.
func (t *Task) GetOnce(ctx context.Context, blob *nodev1.Blob) ([]byte, error) {
	if blobs, ok := t.Blobs.(Uncached); ok {
		return blobs.GetOnce(ctx, blob)
	}
	return t.Blobs.Get(ctx, blob)
}

func read(ctx context.Context, get func(context.Context, *nodev1.Blob) ([]byte, error), blob *nodev1.Blob, value any) error {
	data, err := get(ctx, blob)
	if err != nil {
		return err
	}
	if err := memory.Expect(int64(len(data))); err != nil {
		return err
	}
	return Decode(data, value)
}

// Write appends a value, as one blob, to the task's output of the given name.
func (t *Task) Write(ctx context.Context, name string, value any) error {
	data, err := Encode(value)
	if err != nil {
		return err
	}
	return t.WriteBytes(ctx, name, data)
}

// WriteBytes is Write for bytes that are already encoded.
func (t *Task) WriteBytes(ctx context.Context, name string, data []byte) error {
	blob, err := t.Blobs.Put(ctx, data)
	if err != nil {
		return err
	}
	if t.output.Blobs[name] == nil {
		t.output.Blobs[name] = &nodev1.Blobs{}
	}
	t.output.Blobs[name].Blobs = append(t.output.Blobs[name].Blobs, blob)
	return nil
}

// Blobs is where tasks read and write bulk. It is safe for concurrent use, and
// nobody changes bytes that have passed through it.
type Blobs interface {
	Get(ctx context.Context, blob *nodev1.Blob) ([]byte, error)
	Put(ctx context.Context, data []byte) (*nodev1.Blob, error)
}

// Uncached is what Blobs offer as well if their Get caches.
type Uncached interface {
	GetOnce(ctx context.Context, blob *nodev1.Blob) ([]byte, error)
}

// Cache is what some Blobs offer as well: it keeps a value that was decoded from blobs for later tasks.
type Cache interface {
	// Load calls load unless the key has a value already. load also returns the value's size in bytes.
	Load(ctx context.Context, key string, load func() (any, int64, error)) (any, error)
}
