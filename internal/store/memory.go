package store

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// Memory keeps blobs in memory, without copying them. Its zero value is empty.
type Memory struct {
	mutex sync.Mutex
	blobs map[string]memoryBlob
}

type memoryBlob struct {
	data    []byte
	written time.Time
}

// Put implements Store.
func (m *Memory) Put(_ context.Context, name string, data []byte) error {
	if err := checkName(name); err != nil {
		return err
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.blobs == nil {
		m.blobs = map[string]memoryBlob{}
	}
	m.blobs[name] = memoryBlob{data, time.Now()}
	return nil
}

// Get implements Store.
func (m *Memory) Get(_ context.Context, name string) ([]byte, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	blob, ok := m.blobs[name]
	if !ok {
		return nil, notFound(name)
	}
	return blob.data, nil
}

// Delete implements Store.
func (m *Memory) Delete(_ context.Context, name string) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	delete(m.blobs, name)
	return nil
}

// List implements Store.
func (m *Memory) List(context.Context) ([]Entry, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var entries []Entry
	for _, name := range slices.Sorted(maps.Keys(m.blobs)) {
		blob := m.blobs[name]
		entries = append(entries, Entry{Name: name, Size: int64(len(blob.data)), Written: blob.written})
	}
	return entries, nil
}
