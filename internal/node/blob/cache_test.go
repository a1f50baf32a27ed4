package blob

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// slowKeeper takes a second over a read, and notes the names. A blob holds its name.
type slowKeeper struct {
	Keeper
	reads string
}

func (k *slowKeeper) Read(ctx context.Context, b *nodev1.Blob) ([]byte, error) {
	k.reads += b.GetName() + " "
	time.Sleep(time.Second)
	return []byte(b.GetName()), ctx.Err()
}

func TestCacheDropsTheLeastRecentAndTheIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache, keeper := NewCache(2), &slowKeeper{}
		read := func(names ...string) {
			for _, name := range names {
				if data, err := cache.Read(t.Context(), keeper, &nodev1.Blob{Name: name}); string(data) != name {
					t.Errorf("%s holds %q (%v)", name, data, err)
				}
			}
		}
		read("a", "b", "a", "c", "a", "b", "large", "large", "a")
		time.Sleep(2 * cacheLifetime)
		read("a")
		if want := "a b c b large large a "; keeper.reads != want {
			t.Errorf("it read %q, not %q", keeper.reads, want)
		}
	})
}

func TestABlobThatIsPassedOnIsKeptFromItsSecondRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache, keeper := NewCache(9), &slowKeeper{}
		for _, name := range []string{"a", "b", "a", "a", "a", "a", "a", "b"} {
			if data, err := cache.Pass(t.Context(), keeper, &nodev1.Blob{Name: name}); string(data) != name {
				t.Errorf("%s holds %q (%v)", name, data, err)
			}
			time.Sleep(cacheLifetime / 3)
		}
		if want := "a b a b "; keeper.reads != want || len(cache.entries) != 1 {
			t.Errorf("it read %q, not %q, and keeps %v", keeper.reads, want, cache.entries)
		}
	})
}

func TestReadersShareAReadButNotItsCancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache, keeper, b := NewCache(9), &slowKeeper{}, &nodev1.Blob{Name: "a"}
		cancelled, cancel := context.WithCancel(t.Context())
		var readers sync.WaitGroup
		readers.Go(func() { _, _ = cache.Read(cancelled, keeper, b) })
		synctest.Wait()
		for range 5 {
			readers.Go(func() {
				if _, err := cache.Read(t.Context(), keeper, b); err != nil {
					t.Error(err)
				}
			})
		}
		cancel()
		if readers.Wait(); keeper.reads != "a a " {
			t.Errorf("it read %q", keeper.reads)
		}
	})
}

func TestALoadThatPanicsLeavesNobodyWaiting(t *testing.T) {
	cache := NewCache(10)
	func() {
		defer func() { _ = recover() }()
		_, _ = cache.Load(t.Context(), "key", func() (any, int64, error) { panic("no memory") })
	}()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for _, value := range []string{"first", "second"} {
		if got, err := cache.Load(ctx, "key", func() (any, int64, error) { return value, 1, nil }); got != "first" {
			t.Errorf("got %v, %v", got, err)
		}
	}
}
