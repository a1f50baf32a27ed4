package blob

import (
	"context"
	"sync"
	"time"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// cacheLifetime is how long a blob stays cached after its last use.
const cacheLifetime = 30 * time.Second

// Cache keeps the blobs that were read last, and values decoded from blobs. Those who want one at once share one read.
type Cache struct {
	mutex      sync.Mutex
	size, room int64 // bytes
	entries    map[string]*cached
	passed     sync.Map // the names that Pass has lately been asked for
}

type cached struct {
	loaded chan struct{}
	value  any
	size   int64
	used   time.Time
	expiry *time.Timer // set once it is loaded
}

// NewCache returns a cache of at most the given number of bytes.
func NewCache(size int64) *Cache {
	return &Cache{size: size, room: size, entries: map[string]*cached{}}
}

// Read returns a blob, from the keeper if need be.
func (c *Cache) Read(ctx context.Context, from Keeper, blob *nodev1.Blob) ([]byte, error) {
	value, err := c.Load(ctx, blob.GetName(), func() (any, int64, error) {
		data, err := from.Read(ctx, blob)
		return data, int64(len(data)), err
	})
	data, _ := value.([]byte)
	return data, err
}

// Load returns the value of a key. If there is none, it calls load, which also returns the value's size in bytes.
func (c *Cache) Load(ctx context.Context, key string, load func() (any, int64, error)) (any, error) {
	for {
		entry, first := c.enter(key)
		if first {
			return c.loadInto(key, entry, load)
		}
		select {
		case <-entry.loaded:
			if entry.expiry != nil {
				return entry.value, nil
			} // else that reader failed, perhaps only for being cancelled
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Pass is Read for one who hands blobs on. Most are wanted only once, and keeping
// them would cost fresh memory, so it keeps a blob from the second request on.
func (c *Cache) Pass(ctx context.Context, from Keeper, blob *nodev1.Blob) ([]byte, error) {
	name := blob.GetName()
	if _, again := c.passed.LoadOrStore(name, nil); !again {
		time.AfterFunc(cacheLifetime, func() { c.passed.Delete(name) })
		if !c.Has(blob) {
			return from.Read(ctx, blob)
		}
	}
	return c.Read(ctx, from, blob)
}

// Size returns the most bytes that the cache holds.
func (c *Cache) Size() int64 { return c.size }

// Has reports whether a blob is cached, or on its way.
func (c *Cache) Has(blob *nodev1.Blob) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.entries[blob.GetName()] != nil
}

func (c *Cache) enter(name string) (entry *cached, first bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	entry, found := c.entries[name]
	if !found {
		entry = &cached{loaded: make(chan struct{})}
		c.entries[name] = entry
	} else if entry.expiry != nil {
		entry.expiry.Reset(cacheLifetime)
	}
	entry.used = time.Now()
	return entry, !found
}

// loadInto ends the wait of the others even if load panics, as it does when it is refused memory.
func (c *Cache) loadInto(key string, entry *cached, load func() (any, int64, error)) (value any, err error) {
	loaded := false
	defer func() { c.fill(key, entry, loaded) }()
	entry.value, entry.size, err = load()
	loaded = err == nil
	return entry.value, err
}

func (c *Cache) fill(name string, entry *cached, loaded bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	defer close(entry.loaded)
	if !loaded {
		delete(c.entries, name)
		return
	}
	entry.expiry = time.AfterFunc(cacheLifetime, func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if c.entries[name] == entry {
			c.evict(name)
		}
	})
	fits := entry.size <= c.size // or else it leaves at once, and pushes nothing out
	for c.room -= entry.size; c.room < 0; {
		oldest := name
		for other, e := range c.entries {
			if fits && e.expiry != nil && other != name && (oldest == name || e.used.Before(c.entries[oldest].used)) {
				oldest = other
			}
		}
		c.evict(oldest)
	}
}

func (c *Cache) evict(name string) {
	c.entries[name].expiry.Stop()
	c.room += c.entries[name].size
	delete(c.entries, name)
}
