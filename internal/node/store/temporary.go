package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
)

// Temporary keeps blobs in memory, without copying them, up to a budget, and the
// rest in a file that has no name and so cannot be left behind. Nothing is durable.
type Temporary struct {
	mutex  sync.Mutex
	budget int64 // the bytes that may still be kept in memory
	blobs  map[string]temporaryBlob
	file   *os.File
	end    int64
	holes  []extent // that deleted blobs left in the file
	closed bool
}

type extent struct{ offset, size int64 }

type temporaryBlob struct {
	extent
	data    []byte
	spilled bool
}

// NewTemporary returns a store that keeps at most budget bytes in memory.
func NewTemporary(budget int64) *Temporary {
	return &Temporary{budget: budget, blobs: map[string]temporaryBlob{}}
}

// Put implements Store.
func (t *Temporary) Put(_ context.Context, name string, data []byte) error {
	if err := checkName(name); err != nil {
		return err
	}
	blob, err := t.place(data)
	if err == nil && blob.spilled {
		_, err = t.file.WriteAt(data, blob.offset)
	}
	if err != nil {
		return (&Directory{os.TempDir()}).explain(fmt.Errorf("write a temporary file: %w", err))
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.blobs[name] = blob
	return nil
}

// place finds room for data.
func (t *Temporary) place(data []byte) (temporaryBlob, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	size := int64(len(data))
	if t.closed {
		return temporaryBlob{}, os.ErrClosed
	}
	if size <= t.budget {
		t.budget -= size
		return temporaryBlob{extent: extent{size: size}, data: data}, nil
	}
	if t.file == nil {
		file, err := os.CreateTemp("", "concord-")
		if err != nil {
			return temporaryBlob{}, err
		}
		_ = os.Remove(file.Name()) // Windows refuses, and leaves it to Close
		t.file = file
	}
	blob := temporaryBlob{extent: extent{t.end, size}, spilled: true}
	if i := slices.IndexFunc(t.holes, func(hole extent) bool { return hole.size >= size }); i >= 0 {
		blob.offset = t.holes[i].offset
		if t.holes[i] = (extent{blob.offset + size, t.holes[i].size - size}); t.holes[i].size == 0 {
			t.holes = slices.Delete(t.holes, i, i+1)
		}
	} else {
		t.end += size
	}
	return blob, nil
}

// Get implements Store.
func (t *Temporary) Get(_ context.Context, name string) ([]byte, error) {
	t.mutex.Lock()
	blob, ok := t.blobs[name]
	t.mutex.Unlock()
	if !ok {
		return nil, notFound(name)
	}
	if !blob.spilled {
		return blob.data, nil
	}
	data := make([]byte, blob.size)
	_, err := t.file.ReadAt(data, blob.offset)
	return data, err
}

// Delete implements Store.
func (t *Temporary) Delete(_ context.Context, name string) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if blob := t.blobs[name]; blob.spilled {
		t.holes = append(t.holes, blob.extent)
	} else {
		t.budget += blob.size
	}
	delete(t.blobs, name)
	return nil
}

// List implements Store.
func (t *Temporary) List(context.Context) ([]string, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return slices.Sorted(maps.Keys(t.blobs)), nil
}

// Close frees the file.
func (t *Temporary) Close() error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.closed = true
	if t.file == nil {
		return nil
	}
	err := t.file.Close()
	if removal := os.Remove(t.file.Name()); !errors.Is(removal, os.ErrNotExist) {
		err = errors.Join(err, removal)
	}
	return err
}
